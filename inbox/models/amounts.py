from operator import add, sub
from typing import NamedTuple


class Amounts(NamedTuple):
    """Tokens, and what they cost. JSON stores it as a list."""

    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0
    # Dollars that a source reported.
    cost: float = 0
    # Dollars at list prices, for tokens with no reported cost.
    estimate: float = 0
    # How many of the tokens have neither.
    unpriced_tokens: int = 0

    @property
    def tokens(self) -> tuple[int, int, int, int]:
        return self[:4]

    @property
    def token_count(self) -> int:
        return sum(self.tokens)

    @property
    def dollars(self) -> float:
        return self.cost + self.estimate

    @property
    def estimated_cost(self) -> float | None:
        return known_estimate(self.estimate, self.unpriced_tokens)

    def plus(self, other: "Amounts") -> "Amounts":
        return Amounts(*map(add, self, other)).rounded()

    def minus(self, other: "Amounts") -> "Amounts":
        return Amounts(*map(sub, self, other)).rounded()

    def highest(self, other: "Amounts") -> "Amounts":
        return Amounts._make(map(max, self, other))

    def lowest(self, other: "Amounts") -> "Amounts":
        return Amounts._make(map(min, self, other))

    def rounded(self) -> "Amounts":
        return Amounts(*self.tokens, round(self.cost, 9), round(self.estimate, 9), self.unpriced_tokens)


NOTHING = Amounts()


def known_estimate(estimate: float, unpriced_tokens: int) -> float | None:
    """None where there are tokens to estimate, and none of them has a price."""
    return None if unpriced_tokens and not estimate else estimate
