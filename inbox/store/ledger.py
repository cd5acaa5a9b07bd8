"""Keeps the ledger, and the sums over it, equal to what the sessions have spent."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from django.db import connection
from django.db.models import Model

from inbox.models import LedgerLine, Session, UsageSum
from inbox.models.amounts import NOTHING, Amounts
from inbox.models.usage_sum import DIMENSIONS, OVERALL, QUARTER_HOUR, SPANS
from inbox.store.identity_map import IdentityMap
from inbox.store.rows import having


class Line(NamedTuple):
    """Names a line among one session's."""

    from_steps: bool
    start: int
    model: str


class Place(NamedTuple):
    root_id: str
    project: str
    source: str


Lines = dict[Line, Amounts]
Change = tuple[str, Line, Place, Amounts]


class Ledger:
    def __init__(self, sessions: IdentityMap[Session], revision: int) -> None:
        self._sessions = sessions
        self._revision = revision
        # The root and project that each session's stored lines have.
        self._stored_places: dict[str, tuple[str, str]] = {}
        self._steps: defaultdict[str, Lines] = defaultdict(dict)
        # For each session, the values that its rest has taken, each with the line that an increase goes to.
        self._rests: defaultdict[str, list[tuple[Line | None, Amounts]]] = defaultdict(list)
        self._without_estimates: set[str] = set()

    def note_loaded(self, session: Session) -> None:
        self._stored_places[session.id] = (session.root_id, session.project)

    def add_step(self, session: Session, at: int, model: str, increase: Amounts) -> None:
        add(self._steps[session.id], Line(True, at - at % QUARTER_HOUR, model), increase)

    def set_rest(self, session: Session, at: int, rest: Amounts) -> None:
        self._rests[session.id].append((Line(False, at - at % QUARTER_HOUR, session.model), rest))

    def restore_rest(self, session: Session, rest: Amounts) -> None:
        """Like `set_rest`, but an increase goes to the latest line that the rest has had."""
        self._rests[session.id].append((None, rest))

    def drop_estimates(self, session: Session) -> None:
        """Of its steps so far."""
        self._without_estimates.add(session.id)
        steps = self._steps[session.id]
        steps.update({line: Amounts(*amounts.tokens, amounts.cost) for line, amounts in steps.items()})

    def write(self) -> None:
        rewritten = self._without_estimates | self._moved()
        stored = defaultdict(list)
        for row in having(LedgerLine, "session_id", rewritten):
            stored[row.session_id].append(row)
        for row in having(LedgerLine, "session_id", self._rests.keys() - rewritten, "from_steps = false"):
            stored[row.session_id].append(row)
        changes = []
        for id in rewritten | self._steps.keys() | self._rests.keys():
            changes += self._changes_of(id, stored[id])
        if changes:
            write_changes(changes, self._revision)
        self._steps.clear()
        self._rests.clear()
        self._without_estimates.clear()

    def _moved(self) -> set[str]:
        moved = set()
        for id, session in self._sessions.changed.items():
            place = (session.root_id, session.project)
            if self._stored_places.get(id, place) != place and (session.tallies or session.cost):
                moved.add(id)
            self._stored_places[id] = place
        return moved

    def _changes_of(self, id: str, stored: list[LedgerLine]) -> list[Change]:
        """What to add to the session's lines. `stored` must hold each line that can shrink or move."""
        session = self._sessions.changed[id]
        place = Place(session.root_id, session.project, session.source)
        changes = []
        lines: Lines = {}
        in_place: Lines = {}
        for row in stored:
            line = Line(bool(row.from_steps), row.start, row.model)
            amounts = row.amounts
            stored_place = Place(row.root_id, row.project, row.source)
            if stored_place == place:
                in_place[line] = amounts
            else:
                changes.append((id, line, stored_place, NOTHING.minus(amounts)))
            loses_estimate = line.from_steps and id in self._without_estimates
            lines[line] = Amounts(*amounts.tokens, amounts.cost) if loses_estimate else amounts
        for latest, rest in self._rests.get(id, ()):
            resize_rest(lines, latest, rest)
        for line, increase in self._steps.get(id, {}).items():
            add(lines, line, increase)
        for line, amounts in lines.items():
            if amounts != in_place.get(line, NOTHING):
                changes.append((id, line, place, amounts.minus(in_place.get(line, NOTHING))))
        return changes


def add(totals: dict, key: tuple, amounts: Amounts) -> None:
    totals[key] = totals[key].plus(amounts) if key in totals else amounts


def resize_rest(lines: Lines, latest: Line | None, rest: Amounts) -> None:
    """Makes the lines that are not from steps add up to `rest`. The oldest keep theirs, and `latest` gets any more."""
    of_rest = sorted(line for line in lines if not line.from_steps)
    for line in of_rest:
        lines[line] = lines[line].lowest(rest)
        rest = rest.minus(lines[line])
    if latest or of_rest:
        add(lines, latest or of_rest[-1], rest)


def write_changes(changes: list[Change], revision: int) -> None:
    sums: dict[tuple, Amounts] = {}
    # Most of a batch's changes differ only in their session, so merge those first.
    merged: dict[tuple, Amounts] = {}
    for _, line, place, amounts in changes:
        add(merged, (line.start, place.project, line.model, place.source), amounts)
    for (start, *keys), amounts in merged.items():
        for dimension, key in ((OVERALL, ""), *zip(DIMENSIONS, keys, strict=True)):
            for span in SPANS:
                add(sums, (dimension, span, start - start % span, key), amounts)
    with connection.cursor() as cursor:
        cursor.executemany(
            adding(LedgerLine, ("session_id", *Line._fields), Place._fields),
            [(id, *line, *place, *amounts) for id, line, place, amounts in changes],
        )
        cursor.executemany(
            adding(UsageSum, ("dimension", "span", "start", "key"), ("revision",)),
            [(*key, revision, *amounts) for key, amounts in sums.items()],
        )


@cache
def adding(model: type[Model], unique: tuple[str, ...], replaced: tuple[str, ...]) -> str:
    """SQL that inserts a row, or adds its amounts to the row that has the same unique columns."""
    table = model._meta.db_table
    columns = [f'"{name}"' for name in (*unique, *replaced, *Amounts._fields)]
    updates = [f"{name} = excluded.{name}" for name in replaced]
    updates += [f'"{name}" = {table}."{name}" + excluded."{name}"' for name in Amounts._fields]
    return (
        f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(['%s'] * len(columns))})"
        f" ON CONFLICT ({', '.join(columns[: len(unique)])}) DO UPDATE SET {', '.join(updates)}"
    )
