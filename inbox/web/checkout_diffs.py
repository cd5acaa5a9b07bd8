"""A checkout's whole diff, as its server gives it. It is kept for a while, since a page fetches it a file at a time."""

import threading
from contextlib import suppress
from hashlib import blake2b

from cachetools import TTLCache

from inbox import limits, sources
from inbox.models import FileEdit, Session
from inbox.store.edits import set_diff
from inbox.store.file_histories import top_folder

KEPT_SECONDS = 600
KEPT_CHARACTERS = 10_000_000
# What a file takes apart from its diff.
FILE_CHARACTERS = 1000

# Each file as one edit, which is never stored, by a digest of its path.
Files = dict[str, FileEdit]


def size_of(files: Files) -> int:
    return sum(len(file.diff) + FILE_CHARACTERS for file in files.values()) + 1


_kept: TTLCache[tuple[int, str], Files] = TTLCache(KEPT_CHARACTERS, KEPT_SECONDS, getsizeof=size_of)
_lock = threading.Lock()


def fetch(session: Session) -> Files | None:
    """None if the session's folder is no repository."""
    if not session.server.followed:
        raise sources.Rejected(f"{session.server.name} is no longer followed.")
    folder = top_folder(session)
    reported = session.server.require(sources.CheckoutDiffs).checkout_diff(folder)
    if reported is None:
        return None
    files = {}
    for file in sorted(reported, key=lambda file: file.path)[: limits.LISTED_FILES]:
        id = blake2b(file.path.encode(), digest_size=12).hexdigest()
        files[id] = FileEdit(id=id, path=file.path, change=file.change)
        set_diff(files[id], file.diff, FileEdit.Basis.BEFORE)
    with _lock:
        _kept.pop((session.server_id, folder), None)
        # The cache refuses a value that is larger than all of it.
        with suppress(ValueError):
            _kept[session.server_id, folder] = files
    return files


def recall(session: Session) -> Files:
    with _lock:
        kept = _kept.get((session.server_id, top_folder(session)))
    return kept or fetch(session) or {}
