"""How OpenCode reads its permission rules."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


def matches(pattern: str, text: str) -> bool:
    """OpenCode's wildcards: `*` is anything, `?` is one character, and a closing ` *` may match nothing."""
    if pattern.endswith(" *") and matches(pattern[:-2], text):
        return True
    return fnmatchcase(text, pattern.replace("[", "[[]"))


def effect(rules: Iterable[tuple[str, str, str]], action: str, resource: str) -> str:
    """The last rule that matches wins, and with none OpenCode asks."""
    found = [effect for name, pattern, effect in rules if matches(name, action) and matches(pattern, resource)]
    return found[-1] if found else "ask"
