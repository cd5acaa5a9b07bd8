"""Times Sessionsite beside OpenCode 2's own web app, under load, and with a long history."""

import argparse
import os
import platform
import sys

from tests.bench import changes, claude_code, load, pages, stored, tools, upgrade, usage, waiting
from tests.bench.report import table

SUITES = [pages, tools, load, waiting, stored, changes, usage, upgrade, claude_code]


def main():
    names = [name for suite in SUITES for name in suite.ROWS]
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"default: all of {', '.join(names)}")
    parser.add_argument("--runs", type=int, default=3, help="report the median of this many runs (default: 3)")
    parser.add_argument("--only", choices=["ours", "peer"], help="measure one side alone")
    parser.add_argument("--soak", type=float, default=20, help="how many minutes the soak lasts (default: 20)")
    options = parser.parse_args()
    if unknown := [row for row in options.rows if row not in names]:
        parser.error(f"no row is called {unknown[0]}; choose from {', '.join(names)}")
    if options.runs < 1:
        parser.error("--runs must be 1 or more")

    figures = []
    for suite in SUITES:
        if rows := [row for row in suite.ROWS if row in (options.rows or names)]:
            for figure in suite.run(rows, options):
                print(figure.row, figure.name, figure.ours, file=sys.stderr)
                figures.append(figure)
    print(table(figures))
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[1]:.1f}"
    print(f"\nMedians of {options.runs} runs, and of five times as many cold opens. {machine}.")
    print("A ratio is the peer's figure over ours.")


if __name__ == "__main__":
    main()
