"""Parts of a page, and the two ways to deliver them: inside its first HTML, or as JSON for live.js."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# Escaping leaves no `"` or `>` in anyone's text, so only our own templates can match.
SLOT = re.compile(r' id="([^"]+)" data-slot>')


class Part(NamedTuple):
    id: str
    slot: str
    order: str
    html: str


@dataclass
class Frame:
    revision: int = 0
    parts: dict[str, Part] = field(default_factory=dict)
    drop: list[str] = field(default_factory=list)
    # What live.js does besides placing parts; its `apply` lists the names.
    notes: dict[str, Any] = field(default_factory=dict)

    def put(self, id: str, slot: str, order: str, html: str) -> None:
        """A part must be put after the part that holds its slot. Ids and orders hold no markup."""
        named = str.replace(html, ">", f' id="{id}" data-order="{order}">', 1)
        # White space around it would stay behind when it goes, and its slot would never be `:empty`.
        self.parts[id] = Part(id, slot, order, named.strip())

    def __bool__(self) -> bool:
        return bool(self.parts or self.drop or self.notes)

    def json(self, **extra: Any) -> str:
        body = {"revision": self.revision, "parts": list(self.parts.values()), "drop": self.drop}
        return json.dumps(body | self.notes | extra, ensure_ascii=False, separators=(",", ":"))


def assemble(skeleton: str, frame: Frame) -> str:
    slots: dict[str, list[Part]] = defaultdict(list)
    for part in frame.parts.values():
        slots[part.slot].append(part)

    def fill(match: re.Match[str]) -> str:
        parts = sorted(slots.pop(match[1], ()), key=lambda part: part.order)
        return match[0] + SLOT.sub(fill, "".join(part.html for part in parts))

    return SLOT.sub(fill, skeleton)
