"""One object for each row within a batch, so that every change to a row is made to the copy that gets written."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Generic, TypeVar

from django.db.models import Model

from inbox.store.rows import Cells, having, having_with_cells, update, upsert

M = TypeVar("M", bound=Model)


class IdentityMap(Generic[M]):
    """The rows of one model that a batch has read or saved, by their `key` column.

    `on_load` is called with rows as they first come from the database, before anyone can change them.
    """

    def __init__(
        self, model: type[M], revision: int, key: str = "id", on_load: Callable[[list[M]], None] | None = None
    ) -> None:
        self.changed: dict[str, M] = {}
        self._model = model
        self._revision = revision
        self._key = key
        self._key_of = attrgetter(key)
        self._on_load = on_load
        self._rows: dict[str, M | None] = {}  # None means that the database has no such row
        self._stored: dict[str, Cells] = {}  # of the rows that `load` has read since the last write

    def get(self, key: str) -> M | None:
        if key not in self._rows:
            self.load([key])
        return self._rows[key]

    def held(self, key: str) -> M | None:
        """Like `get`, but never asks the database."""
        return self._rows.get(key)

    def load(self, keys: Iterable[str]) -> None:
        """Reads in one query the rows that `get` would otherwise read one by one."""
        if missing := {key for key in keys if key not in self._rows}:
            self._rows.update(dict.fromkeys(missing))
            found = having_with_cells(self._model, self._key, missing)
            self._stored.update((self._key_of(row), cells) for row, cells in found)
            self.adopt(row for row, _ in found)

    def adopt(self, rows: Iterable[M]) -> list[M]:
        """The batch's own copies of the rows of a query. A copy that it holds already wins."""
        own = []
        new = []
        for row in rows:
            key = self._key_of(row)
            held = self._rows.get(key)
            if held is None:
                self._hold(key, row)
                new.append(row)
            own.append(held or row)
        if new and self._on_load:
            self._on_load(new)
        return own

    def loaded(self) -> list[M]:
        return [row for row in self._rows.values() if row]

    def save(self, row: M) -> None:
        """Gives the row the batch's revision, and marks it for `write`."""
        row.revision = self._revision  # type: ignore[attr-defined]
        key = self._key_of(row)
        self._hold(key, row)
        self.changed[key] = row

    def forget(self, key: str) -> None:
        """For a row that has been deleted from the database."""
        self._rows[key] = None
        self._stored.pop(key, None)
        self.changed.pop(key, None)

    def write(self) -> None:
        loaded = [key for key in self.changed if key in self._stored]
        if loaded:
            update(self._model, [self.changed[key] for key in loaded], [self._stored[key] for key in loaded])
        if others := [row for key, row in self.changed.items() if key not in self._stored]:
            upsert(self._model, others)
        self._stored.clear()

    def close(self) -> None:
        """`on_load` refers back to the batch. With it gone, the rows are freed at once, not by the cycle collector."""
        self._on_load = None

    def _hold(self, key: str, row: M) -> None:
        self._rows[key] = row


class PerSessionMap(IdentityMap[M]):
    """Also finds rows by their session. `condition` is SQL that says which of a session's rows are worth reading."""

    def __init__(
        self, model: type[M], revision: int, condition: str, on_load: Callable[[list[M]], None] | None = None
    ) -> None:
        super().__init__(model, revision, on_load=on_load)
        self._condition = condition
        self._by_session: defaultdict[str, dict[str, M]] = defaultdict(dict)
        self._loaded_sessions: set[str] = set()

    def load_for_sessions(self, session_ids: Iterable[str]) -> None:
        if missing := set(session_ids) - self._loaded_sessions:
            self._loaded_sessions |= missing
            self.adopt(having(self._model, "session_id", missing, self._condition))

    def of_session(self, session_id: str) -> dict[str, M]:
        """The rows that meet the condition, and any others of that session that the batch holds."""
        if session_id not in self._loaded_sessions:
            self.load_for_sessions([session_id])
        return self._by_session[session_id]

    def forget(self, key: str) -> None:
        if row := self._rows.get(key):
            self._by_session[row.session_id].pop(key, None)  # type: ignore[attr-defined]
        super().forget(key)

    def _hold(self, key: str, row: M) -> None:
        self._rows[key] = row
        self._by_session[row.session_id][key] = row  # type: ignore[attr-defined]
