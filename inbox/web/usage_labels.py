"""How tokens, spend and context read on a page."""

from datetime import date

from inbox import sources
from inbox.lib.summaries import money
from inbox.models import Session
from inbox.models.amounts import Amounts


def tokens(count: int) -> str:
    """As in "950", "1.2k", "163k" or "1M"."""
    for size, unit in ((10**9, "B"), (10**6, "M"), (1000, "k")):
        if count >= max(size * 0.9995, 1000):
            scaled = count / size
            return f"{scaled:.{1 if scaled < 100 else 0}f}".removesuffix(".0") + unit
    return str(count)


def spend(cost: float, estimate: float, unpriced_tokens: int) -> str:
    if unpriced_tokens and not cost and not estimate:
        return f"{tokens(unpriced_tokens)} tokens"
    return f"{'~' if estimate else ''}{money(cost + estimate)}{'+' if unpriced_tokens else ''}"


def of_tree(root: Session) -> str:
    return spend(root.tree_cost, root.tree_estimate, root.tree_unpriced_tokens)


def dollars(amounts: Amounts) -> str:
    """For where the tokens are shown already."""
    if amounts.unpriced_tokens and not amounts.dollars:
        return "no price"
    return spend(amounts.cost, amounts.estimate, amounts.unpriced_tokens)


def explained(cost: float, estimate: float, unpriced_tokens: int) -> str:
    parts = (
        (cost, f"{money(cost)} reported"),
        (estimate, f"{money(estimate)} estimated at list prices"),
        (unpriced_tokens, f"{unpriced_tokens:,} tokens with no known price"),
    )
    return ", ".join(words for amount, words in parts if amount)


def context(session: Session) -> str:
    used = tokens(session.context_tokens or 0)
    return f"{used} of {tokens(session.context_limit)}" if session.context_limit else f"{used} in context"


def context_tenths(session: Session) -> int:
    return min(round(10 * (session.context_tokens or 0) / (session.context_limit or 1)), 10)


def source(family: str) -> str:
    kind = next((kind for kind in sources.KINDS if kind.family == family), None)
    if kind is None:
        return family
    return "HTTP agents" if kind.key == sources.TOKEN_KIND else kind.source_class.name


def dates(first: date, last: date) -> str:
    return " to ".join(f"{day.day} {day:%b %Y}" for day in sorted({first, last}))
