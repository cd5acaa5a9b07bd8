"""The bars of the Usage page's chart. Lengths are percentages of the plot."""

from datetime import date, timedelta
from itertools import groupby
from math import ceil, floor, log10
from typing import NamedTuple

from inbox.lib.summaries import money
from inbox.models.amounts import NOTHING, Amounts
from inbox.web import usage_labels

# A longer period gets a bar for each month, and one longer still a bar for each year.
MOST_BARS = 100
MOST_LABELS = 5


class Bar(NamedTuple):
    label: str
    first: date
    last: date
    amounts: Amounts


class Chart:
    """Shows dollars, or tokens where nothing has a cost or a price."""

    def __init__(self, by_day: dict[date, Amounts], first: date, last: date) -> None:
        count = (last - first).days + 1
        self.unit = "day" if count <= MOST_BARS else "month" if count <= 30 * MOST_BARS else "year"
        self.bars = []
        for label, group in groupby((first + timedelta(offset) for offset in range(count)), self._label):
            days = list(group)
            self.bars.append(Bar(label, days[0], days[-1], total([by_day[day] for day in days if day in by_day])))
        self.in_dollars = any(bar.amounts.dollars for bar in self.bars)
        self.highest = max(self.bars, key=lambda bar: self._size(bar.amounts))
        self.top = round_up(self._size(self.highest.amounts) or 1)
        self.bar_width = 100 / len(self.bars)
        self.label_every = ceil(len(self.bars) / MOST_LABELS)

    def _label(self, day: date) -> str:
        if self.unit == "day":
            return f"{day.day} {day:%b}"
        return f"{day:%b %Y}" if self.unit == "month" else str(day.year)

    def _size(self, amounts: Amounts) -> float:
        return amounts.dollars if self.in_dollars else amounts.token_count

    def heights(self, bar: Bar) -> tuple[float, float]:
        """Of the whole bar, and of the part of it that is estimated."""
        return round(100 * self._size(bar.amounts) / self.top, 2), round(100 * bar.amounts.estimate / self.top, 2)

    def scale_label(self, fraction: float) -> str:
        size = self.top * fraction
        return money(size).removesuffix(".00") if self.in_dollars else usage_labels.tokens(round(size))


def total(parts: list[Amounts]) -> Amounts:
    return Amounts._make(map(sum, zip(NOTHING, *parts, strict=True))).rounded()


def round_up(size: float) -> float:
    """To a number whose half is round too."""
    unit = 10 ** floor(log10(size))
    return next(step * unit for step in (1, 2, 3, 4, 6, 8, 10, 20) if step * unit >= size)
