"""Lays a timeline out on a canvas that is 1,000 units wide, with one unit of height for each lane."""

from bisect import bisect_right
from itertools import accumulate, pairwise

from inbox import clock
from inbox.lib.spans import length, merged, outside
from inbox.queries.timeline import KINDS, Lane, Timeline

WIDTH = 1000
THINNEST_BAR = 1.5
LONG_PAUSE = 2 * clock.MINUTE


class Waterfall:
    """A long pause in which nothing ran is drawn short. To scale, one night would leave no room for the work."""

    def __init__(self, timeline: Timeline) -> None:
        self.timeline = timeline
        known_spans = [
            span for lane in timeline.lanes for kind in KINDS if kind != "unknown" for span in lane.spans[kind]
        ]
        # Only the start of a long outage is drawn to scale.
        unknown_spans = [
            (start, min(end, start + LONG_PAUSE)) for lane in timeline.lanes for start, end in lane.spans["unknown"]
        ]
        self.busy = length(merged(known_spans, LONG_PAUSE))
        # Each stretch is a period between two long pauses. Stretches are drawn to scale, and each pause as a short gap.
        self.stretches = merged(known_spans + unknown_spans, LONG_PAUSE) or [(0, 0)]
        self.gap = max(length(self.stretches), 1) * min(0.02, 0.2 / len(self.stretches))
        self.offsets = [0.0, *accumulate(end - start + self.gap for start, end in self.stretches)]
        self.scale = WIDTH / max(self.offsets[-1] - self.gap, 1)
        self.rows = {lane.session.id: row for row, lane in enumerate(timeline.lanes)}
        self.totals = {kind: sum(lane.time_in(kind) for lane in timeline.lanes) for kind in KINDS}
        self.highest_cost = max(lane.session.cost + lane.session.estimate for lane in timeline.lanes) or 1

    def x(self, at: int) -> float:
        index = max(bisect_right(self.stretches, at, key=lambda stretch: stretch[0]) - 1, 0)
        start, end = self.stretches[index]
        return round((self.offsets[index] + min(max(at, start), end) - start) * self.scale, 1)

    def bars(self, lane: Lane, kind: str) -> str:
        """One SVG path. Spans too close to tell apart are joined, so its size does not grow with the transcript."""
        thickness = 0.12 if kind == "child" else 0.5
        top = self.rows[lane.session.id] + (1 - thickness) / 2
        path = []
        spans = lane.spans[kind] if kind != "model" else outside(lane.spans[kind], lane.spans["child"])
        for start, end in merged(spans, 0.5 / self.scale):
            width = max(self.x(end) - self.x(start), THINNEST_BAR)
            path.append(f"M{min(self.x(start), WIDTH - THINNEST_BAR)} {top:g}h{width:.1f}v{thickness}h-{width:.1f}z")
        return "".join(path)

    def links(self) -> list[tuple[str, str, str]]:
        """Each link as its kind, SVG path and other session. A link from another tree starts above the canvas."""
        return [
            (
                kind,
                f"M{self.x(at)} {self.rows.get(sender, -0.5) + 0.5}V{self.rows[target] + 0.5}"
                + (f"H{self.x(self.next_step(target, at))}" if kind == "delegation" else ""),
                sender if kind == "message" else target,
            )
            for kind, at, sender, target in self.timeline.links
        ]

    def next_step(self, id: str, after: int) -> int:
        """A child may start well after it was asked to, and the line must still reach it."""
        steps = self.timeline.lanes[self.rows[id]].spans["model"]
        return min((start for start, _ in steps if start >= after), default=after)

    def pauses(self) -> list[tuple[float, float, int]]:
        return [
            (self.x(end), self.x(start) - self.x(end), start - end) for (_, end), (start, _) in pairwise(self.stretches)
        ]
