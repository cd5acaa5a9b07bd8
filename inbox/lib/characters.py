"""Characters that show nothing, or that change how the text around them is shown."""

import re
import unicodedata

# Letters and marks by category, yet drawn as nothing.
BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0e\uffa0\U000e0100-\U000e01ef]")
PLAIN = frozenset("\n\t" + "".join(map(chr, range(ord(" "), ord("~") + 1))))


def hidden_in(text: str) -> set[str]:
    unusual = set(text) - PLAIN
    return {character for character in unusual if unicodedata.category(character)[0] in "CZ" or BLANK.match(character)}


def code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def spell_out_hidden(text: str) -> str:
    """For plain text, such as a notification or a CSV cell: an escape character becomes `<U+001B>`."""
    hidden = hidden_in(text)
    return text.translate({ord(character): f"<{code_point(character)}>" for character in hidden}) if hidden else text
