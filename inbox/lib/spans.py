"""Arithmetic on stretches of time, each a start and an end."""

from bisect import bisect_right

Span = tuple[int, int]


def merged(spans: list[Span], gap: float = 0) -> list[Span]:
    """In order, with spans that overlap, or lie at most `gap` apart, joined into one."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1] + gap:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined


def length(spans: list[Span]) -> int:
    return sum(end - start for start, end in merged(spans))


def outside(spans: list[Span], holes: list[Span]) -> list[Span]:
    """The parts of the spans that no hole covers."""
    kept = []
    holes = merged(holes)
    for start, end in spans:
        instant = start == end
        first = max(bisect_right(holes, (start, start)) - 1, 0)
        last = bisect_right(holes, (end, end))
        for hole_start, hole_end in holes[first:last]:
            if hole_end > start:
                if hole_start > start:
                    kept.append((start, hole_start))
                start = hole_end
        if end > start or (instant and end == start):
            kept.append((start, end))
    return kept
