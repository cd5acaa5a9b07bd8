"""Short forms of long things."""

CUT = "\n\n[… cut: only the start and the end are stored …]\n\n"


def line(text: str, limit: int = 200) -> str:
    words = " ".join(text[: limit * 4].split())
    return words if len(words) <= limit and len(text) <= limit * 4 else words[: limit - 1] + "…"


def ending(text: str, limit: int) -> str:
    text = text[-limit * 2 :].strip()
    return text if len(text) <= limit else "…" + text[-limit:].split(" ", 1)[-1]


def head_and_tail(text: str, limit: int) -> str:
    return text if len(text) <= limit + len(CUT) else text[: limit // 2] + CUT + text[-limit // 2 :]


def money(dollars: float) -> str:
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${max(dollars, 0.001):.3f}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
