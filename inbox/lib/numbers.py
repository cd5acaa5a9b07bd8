"""Numbers as people type them."""

import re
from decimal import Decimal


def parse(typed: str) -> Decimal:
    """A number with a decimal point or comma. `1,000` could be either, so it is refused."""
    text = "".join(typed.split())
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
        whole = text.replace(",", "")
        decimal = text.replace(",", ".")
        raise ValueError(f"{text} could mean {whole} or {decimal}; write the one that you mean.")
    if not re.fullmatch(r"[+-]?([0-9]{1,15}([.,][0-9]{0,9})?|[.,][0-9]{1,9})", text):
        raise ValueError(f"“{typed.strip()[:40]}” is not a number; write it like 12 or 2.50.")
    return Decimal(text.replace(",", "."))
