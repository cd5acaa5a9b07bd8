"""Reads a transcript's lines as they are added."""

import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from inbox import events, limits
from inbox.sources.claude_code.folder import Json

log = logging.getLogger(__name__)

READ_TYPES = {"user", "assistant", "system", "call-started", "queue-operation", "custom-title", "ai-title"}


class Attachment(msgspec.Struct):
    type: str = ""


class Heading(msgspec.Struct):
    """Nine tenths of a transcript is of types that we skip, and decoding only these fields is ten times as fast."""

    type: str = ""
    attachment: Attachment | None = None


decode_heading = msgspec.json.Decoder(Heading).decode


def is_skipped(line: bytes) -> bool:
    try:
        heading = decode_heading(line)
    except (ValueError, msgspec.DecodeError, RecursionError):
        # JavaScript writes half of a surrogate pair where it has cut a text, which only the full parser takes.
        return False
    return heading.type not in READ_TYPES and not (heading.attachment and heading.attachment.type == "queued_command")


class LineReader:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.offset = 0
        self.inode = 0
        # The file's size at the last read. It is beyond `offset` while half a line waits for its end.
        self.size = 0

    def start_near_end(self, size: int) -> None:
        with self.path.open("rb") as file:
            if file.seek(0, os.SEEK_END) > size:
                file.seek(-size, os.SEEK_END)
                skip_line(file)
                self.offset = file.tell()

    def was_replaced(self) -> bool:
        try:
            status = self.path.stat()
        except OSError:
            return False
        return self.inode not in (0, status.st_ino) or status.st_size < self.offset

    def read(self) -> Iterator[Json]:
        try:
            status = self.path.stat()
            if status.st_size == self.size or not self.path.is_file():
                return
            file = self.path.open("rb")
        except OSError:
            return
        self.inode = status.st_ino
        self.size = status.st_size
        with file:
            file.seek(self.offset)
            while line := file.readline(limits.EVENT_BYTES):
                if line.endswith(b"\n"):
                    self.offset += len(line)
                    if not is_skipped(line) and (parsed := self.parse(line)):
                        yield parsed
                elif len(line) == limits.EVENT_BYTES and skip_line(file):
                    log.warning("Skipped a line of %s that is longer than %d bytes.", self.path, limits.EVENT_BYTES)
                    self.offset = file.tell()
                else:
                    return

    def parse(self, line: bytes) -> Json | None:
        try:
            parsed = events.loads(line.decode(errors="replace"))
        except ValueError:
            log.warning("Skipped a line of %s that is not JSON.", self.path)
            return None
        return parsed if isinstance(parsed, dict) else None


def skip_line(file: BinaryIO) -> bool:
    """Returns whether the line has an end yet."""
    while piece := file.readline(2**20):
        if piece.endswith(b"\n"):
            return True
    return False
