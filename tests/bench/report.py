"""Figures, their goals, and the table that shows them."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Goal:
    """One of: a ratio by which to undercut the peer, a ceiling, or a floor."""

    ratio: float | None = None
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self):
        if self.ratio is not None:
            return f"{self.ratio:g}x"
        return f"<= {self.at_most:g}" if self.at_most is not None else f">= {self.at_least:g}"


@dataclass(frozen=True)
class Figure:
    row: str
    name: str
    ours: float | None = None
    peer: float | None = None
    goal: Goal | None = None

    @property
    def ratio(self):
        if self.ours is None or self.peer is None or (self.goal and self.goal.ratio is None):
            return None
        return self.peer / self.ours if self.ours > 0 else math.inf

    @property
    def met(self):
        """None if there is no goal, or too little was measured to tell."""
        if not self.goal or self.ours is None:
            return None
        if self.goal.at_most is not None:
            return self.ours <= self.goal.at_most
        if self.goal.at_least is not None:
            return self.ours >= self.goal.at_least
        return None if self.ratio is None else self.ratio >= self.goal.ratio


def table(figures):
    """Markdown, aligned so that it reads in a terminal too."""
    lines = [["Row", "Figure", "Peer", "Ours", "Ratio", "Goal", "Result"], *map(_cells, figures)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _cells(figure):
    ratio = "" if figure.ratio is None else f"{figure.ratio:.1f}x"
    result = {True: "met", False: "MISSED", None: ""}[figure.met]
    return [figure.row, figure.name, _number(figure.peer), _number(figure.ours), ratio, str(figure.goal or ""), result]


def _number(value):
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 100 else f"{round(value, 1):g}"
