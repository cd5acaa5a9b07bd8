"""The long run: `uv run python -m tests.chaos --faults 200 --seed 1`."""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.chaos.claude_code import ClaudeRun
from tests.chaos.clocks import with_clock_ahead
from tests.chaos.run import Run
from tests.rig.claude.program import ClaudeCode
from tests.rig.opencode import OpenCode
from tests.rig.proxy import Proxy
from tests.rig.site import Site

SKEW_SECONDS = [5, 90, 3600]


def play(major, faults, seed):
    """Half of the faults with Sessionsite's clock ahead of OpenCode's, and half with it behind."""
    random = Random(f"{seed} clocks {major}")
    ahead, behind = random.choice(SKEW_SECONDS), -random.choice(SKEW_SECONDS)
    first = faults // 2
    return play_skewed(major, first, seed, ahead) + play_skewed(major, faults - first, seed, behind)


def play_skewed(major, faults, seed, seconds):
    options = {"program": with_clock_ahead(seconds), "env": {"SESSIONSITE_STALL_SECONDS": "10"}}
    with OpenCode(major) as oc, Proxy(oc) as proxy, Site(proxy, **options) as site:
        run = Run(oc, proxy, site, f"{seed} with the clock at {seconds:+} s")
        run.prepare_errands()
        try:
            return run.play(faults).problems
        finally:
            print(run.report(), flush=True)


def play_claude_code(faults, seed):
    with ClaudeCode() as claude, Site(claude) as site:
        run = ClaudeRun(claude, site, seed)
        try:
            return run.play(faults).problems
        finally:
            print(run.report(), flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description="Break things, and count the harm.")
    parser.add_argument("--faults", type=int, default=200, help="how many, split over both versions of OpenCode")
    parser.add_argument("--claude-faults", type=int, default=60, help="how many more, on Claude Code")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    began = time.monotonic()
    shares = {1: options.faults // 2, 2: options.faults - options.faults // 2}
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(play, major, share, options.seed) for major, share in shares.items() if share]
        runs += [pool.submit(play_claude_code, options.claude_faults, options.seed)] if options.claude_faults else []
        problems = sum(len(run.result()) for run in runs)
    print(f"{options.faults + options.claude_faults} faults in {time.monotonic() - began:.0f} s: {problems} problems")
    return bool(problems)


sys.exit(main())
