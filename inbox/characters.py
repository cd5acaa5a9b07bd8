"""Characters that show nothing, or that change how the text around them is shown."""

import re
import unicodedata

# Letters and marks by category, yet drawn as nothing.
BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0e\uffa0\U000e0100-\U000e01ef]")
NOT_PLAIN_ASCII = re.compile(r"(?!\r\n)[^\n\t -~]")


def is_hidden(character: str) -> bool:
    return unicodedata.category(character)[0] in "CZ" or bool(BLANK.match(character))


def code_point(character: str) -> str:
    return f"U+{ord(character):04X}"


def spell_out_hidden(text: str) -> str:
    """For plain text, such as a notification or a CSV cell: an escape character becomes `<U+001B>`."""
    return NOT_PLAIN_ASCII.sub(lambda match: f"<{code_point(match[0])}>" if is_hidden(match[0]) else match[0], text)
