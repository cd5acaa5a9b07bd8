"""Parts of a page, and the two ways to deliver them: inside its first HTML, or as JSON for live.js."""

import io
import json
import logging
import re
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cachetools import LRUCache

from inbox import limits
from inbox.store import health
from inbox.web.templating import macros

log = logging.getLogger(__name__)

# Escaping leaves no `"` or `>` in anyone's text, so only our own templates can match.
SLOT = re.compile(r' id="([^"]+)" data-slot>')

# The parts that came out too large, so that no later page pays to find that out again.
_too_large: LRUCache[tuple, bool] = LRUCache(1000)
_lock = threading.Lock()


class Part(NamedTuple):
    """One element. It belongs in the element whose id is `slot`, where parts are sorted by `order`."""

    id: str
    slot: str
    order: str
    html: str


@dataclass
class Frame:
    """The parts to add or replace, and the ids of those to drop, that bring a page up to `revision`."""

    revision: int = 0
    parts: dict[str, Part] = field(default_factory=dict)
    drop: list[str] = field(default_factory=list)
    # What live.js does besides placing parts; its `applyFrame` lists the names.
    notes: dict[str, Any] = field(default_factory=dict)

    def draw(
        self,
        id: str,
        slot: str,
        order: str,
        macro: Callable[..., str],
        *arguments: Any,
        fallback: Callable[[bool], str] | None = None,
        limit: int = limits.PART_CHARACTERS,
        version: int | None = None,
    ) -> None:
        """Adds the part that the macro draws. Its id and order, which must hold no markup, go into its first tag.

        A part must be drawn after the part that holds its slot.

        If the macro fails, or draws more than `limit` characters, `fallback` draws a note in its place, and the other
        parts are unaffected. Its argument says whether the part was too large. With a `version`, a part that was too
        large is not tried again until the version changes.
        """
        key = (id, order, limit, version)
        too_large = key in _too_large
        html = None
        try:
            html = None if too_large else macro(*arguments)
        except health.OUTAGES:
            raise
        except Exception:
            report_failure(id)
        if html is not None and len(html) > limit:
            too_large = True
            if version is not None:
                with _lock:
                    _too_large[key] = True
        if html is None or too_large:
            html = (fallback or macros("fallbacks").part)(too_large)
        self._add(id, slot, order, html)

    def _add(self, id: str, slot: str, order: str, html: str) -> None:
        html = str.replace(html, ">", f' id="{id}" data-order="{order}">', 1)
        # White space around a part would stay behind when the part is dropped, and its slot would never be `:empty`.
        self.parts[id] = Part(id, slot, order, html.strip())

    def __bool__(self) -> bool:
        return bool(self.parts or self.drop or self.notes)

    def json(self, **extra: Any) -> str:
        body = {"revision": self.revision, "parts": list(self.parts.values()), "drop": self.drop}
        return json.dumps(body | self.notes | extra, ensure_ascii=False, separators=(",", ":"))


def report_failure(id: str) -> None:
    log.exception("Could not draw %s.", id)


def assemble(skeleton: str, frame: Frame) -> bytes:
    """Fills the empty slots of a page with the frame's parts. Written in one pass, since a page can be megabytes."""
    slots: dict[str, list[Part]] = defaultdict(list)
    for part in frame.parts.values():
        slots[part.slot].append(part)
    page = io.BytesIO()
    write_filled(page, skeleton, slots)
    return page.getvalue()


def write_filled(page: io.BytesIO, html: str, slots: dict[str, list[Part]]) -> None:
    written = 0
    for slot in SLOT.finditer(html):
        page.write(html[written : slot.end()].encode())
        written = slot.end()
        for part in sorted(slots.pop(slot[1], ()), key=lambda part: part.order):
            write_filled(page, part.html, slots)
    page.write(html[written:].encode())
