"""The one write path: a transaction that has a revision, and that keeps the derived columns true."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from django.db import OperationalError, connection, transaction

from inbox import clock
from inbox.models import Budget, ChildBinding, Entry, Grant, InboxItem, Message, Server, Session, Site, Token
from inbox.models.message import OPEN
from inbox.models.rule import Rule
from inbox.store import changes, health
from inbox.store.identity_map import IdentityMap, PerSessionMap
from inbox.store.item_counts import ItemCounts
from inbox.store.ledger import Ledger
from inbox.store.projects import Projects
from inbox.store.rows import where
from inbox.store.tree_files import TreeFiles
from inbox.store.tree_sums import TreeSums

# Our threads queue here. SQLite polls its own lock with growing sleeps, so a busy stream could starve a click.
_write_lock = threading.RLock()
LOCK_WAIT_SECONDS = 10
# Messages in these states are read too: one that the server never confirmed may still appear in its transcript.
GIVEN_UP = (Message.State.CANCELLED.value, Message.State.DECLINED.value, Message.State.FAILED.value)


@contextmanager
def writing() -> Iterator["Batch"]:
    """Writers run one at a time, across processes too, so what is read in the block stays true until the commit."""
    if not _write_lock.acquire(timeout=LOCK_WAIT_SECONDS):
        raise OperationalError("database is locked")
    try:
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("UPDATE inbox_site SET revision = revision + 1 RETURNING revision")
                row = cursor.fetchone()
            batch = Batch(row[0] if row else Site.objects.create(id=1, revision=1).revision)
            yield batch
            batch.flush()
        batch.close()
        changes.wrote(batch.revision, batch.topics)
    finally:
        _write_lock.release()
    health.clear("database")


class Batch:
    """Rows are read once, changed in memory, marked with `save`, and written together."""

    def __init__(self, revision: int) -> None:
        self.revision = revision
        self.topics: set[str] = set()
        self.spenders: list[Session] = []  # the sessions whose cost or estimate rose in this batch
        self.parents: set[str] = set()  # the ids of the sessions that gained a child in this batch

        self.sessions = IdentityMap(Session, revision, on_load=self._sessions_loaded)
        self.entries = IdentityMap(Entry, revision, key="ref", on_load=self._entries_loaded)
        self._bindings = IdentityMap(ChildBinding, revision, key="call_id")
        self._items = PerSessionMap(InboxItem, revision, "state = 'pending'", on_load=self._items_loaded)
        self._messages = PerSessionMap(Message, revision, f"state IN {OPEN + GIVEN_UP} ORDER BY created_at")
        self._maps = (self.sessions, self.entries, self._bindings, self._items, self._messages)
        self._servers: dict[int, Server] = {}

        self._tree_sums = TreeSums(self.sessions, revision)
        self._item_counts = ItemCounts(self.sessions)
        self._projects = Projects(self.sessions, self._items)
        self.files = TreeFiles(self.sessions, self._items, revision)
        self.ledger = Ledger(self.sessions, revision)

    # Settings

    @cached_property
    def grants(self) -> list[Grant]:
        return where(Grant, "expires_at > %s", clock.now())

    @cached_property
    def budgets(self) -> list[Budget]:
        return where(Budget, "true")

    def server(self, id: int) -> Server:
        if id not in self._servers:
            self._servers[id] = Server.objects.get(id=id)
        return self._servers[id]

    # Sessions

    def session(self, id: str) -> Session | None:
        return self.sessions.get(id)

    def load_sessions(self, ids: Iterable[str]) -> None:
        self.sessions.load(ids)

    def adopt(self, rows: Iterable[Session]) -> list[Session]:
        """This batch's own copies of the rows of a query."""
        return self.sessions.adopt(rows)

    def root_of(self, session: Session) -> Session:
        return self.session(session.root_id) or session

    def subtree(self, top: Session) -> list[Session]:
        """The session and its descendants, parents first."""
        prefix = f"{top.path}{top.id}/"
        self.adopt(Session.objects.filter(root_id=top.root_id, path__startswith=prefix))
        below = [session for session in self.sessions.loaded() if session.path.startswith(prefix)]
        return [top, *sorted(below, key=lambda session: session.path.count("/"))]

    def _sessions_loaded(self, sessions: list[Session]) -> None:
        for session in sessions:
            self._tree_sums.note_loaded(session)
            self._projects.note_loaded(session)
            self.files.note_loaded(session)
            self.ledger.note_loaded(session)
        # Load the ancestors too, since any change may have to be rolled up as far as the root.
        self.sessions.load(id for session in sessions for id in session.ancestor_ids)

    # Entries

    def entry(self, session_id: str, key: str) -> Entry | None:
        return self.entries.get(f"{session_id}/{key}")

    def load_entries(self, refs: Iterable[str]) -> None:
        self.entries.load(refs)

    def drop_transcript(self, session_id: str) -> None:
        Entry.objects.filter(session_id=session_id).delete()
        ChildBinding.objects.filter(parent_id=session_id).delete()
        for entry in self.entries.loaded():
            if entry.session_id == session_id:
                self.entries.forget(entry.ref)
                self._bindings.forget(entry.ref)

    def child_of(self, call: Entry) -> str:
        """The id of the child that one of this batch's calls is bound to. Empty if there is none."""
        binding = self._bindings.held(call.ref)
        return binding.child_id if binding else ""

    def bind(self, call: Entry, child_id: str) -> None:
        self._bindings.save(ChildBinding(call_id=call.ref, parent_id=call.session_id, child_id=child_id))

    def _entries_loaded(self, entries: list[Entry]) -> None:
        self._bindings.load(entry.ref for entry in entries if entry.kind == Entry.Kind.CALL)

    # Inbox items

    def item(self, id: str) -> InboxItem | None:
        return self._items.get(id)

    def load_items(self, ids: Iterable[str]) -> None:
        self._items.load(ids)

    def adopt_items(self, rows: Iterable[InboxItem]) -> list[InboxItem]:
        return self._items.adopt(rows)

    def pending(self, session_id: str) -> list[InboxItem]:
        return [item for item in self._items.of_session(session_id).values() if item.pending]

    def load_pending(self, session_ids: Iterable[str]) -> None:
        self._items.load_for_sessions(session_ids)

    def _items_loaded(self, items: list[InboxItem]) -> None:
        for item in items:
            self._item_counts.note_loaded(item)
        self.sessions.load(item.session_id for item in items)

    # Messages

    def message(self, id: str) -> Message | None:
        return self._messages.get(id)

    def adopt_messages(self, rows: Iterable[Message]) -> list[Message]:
        return self._messages.adopt(rows)

    def messages(self, session_id: str) -> list[Message]:
        """The messages that the session has yet to see."""
        return [message for message in self._messages.of_session(session_id).values() if message.state in OPEN]

    def load_messages(self, session_ids: Iterable[str]) -> None:
        self._messages.load_for_sessions(session_ids)

    def unplaced_message(self, session_id: str, id: str) -> Message | None:
        """The message, unless it has been found in the transcript already."""
        message = self._messages.of_session(session_id).get(id)
        return message if message and not message.order else None

    # Writing

    def save(self, row: Session | Entry | InboxItem | Message | Rule | Server | Token) -> None:
        """Stores a row that is new or has changed. Settings are written at once, and other rows by `flush`."""
        if isinstance(row, Session):
            self.sessions.save(row)
        elif isinstance(row, Entry):
            self.entries.save(row)
        elif isinstance(row, InboxItem):
            row.created_revision = row.created_revision or self.revision
            self._items.save(row)
            self._item_counts.update(row)
        elif isinstance(row, Message):
            self._messages.save(row)
        else:
            row.revision = self.revision
            row.save()
            self._setting_changed(row)

    def redraw(self, row: Session | Entry | InboxItem | Message) -> None:
        """Has open pages draw an unchanged row again, because it is shown with something else that has changed.

        Pages look for rows with a newer revision, so the row is written all the same.
        """
        self.save(row)

    def remove(self, rule: Rule) -> None:
        rule.delete()
        self._setting_changed(rule)

    def roll_up(self) -> None:
        """Brings the trees' sums up to date, for a caller that reads them before the batch ends."""
        self._tree_sums.roll_up()

    def flush(self) -> None:
        """Updates the derived columns, and writes every changed row."""
        self._projects.update()
        self._tree_sums.roll_up()
        self.ledger.write()
        self.files.update(self.server)
        for rows in self._maps:
            rows.write()
        self.topics.update(self._topics_of_changed_rows())

    def close(self) -> None:
        for rows in self._maps:
            rows.close()

    def _setting_changed(self, row: Rule | Server | Token) -> None:
        vars(self).pop("grants", None)
        vars(self).pop("budgets", None)
        self.topics.add("tokens" if isinstance(row, Token) else "site")

    def _topics_of_changed_rows(self) -> Iterator[str]:
        if self._items.changed:
            yield "items"
        if self._messages.changed:
            yield from ("outbox", "sessions", "items")
        for session in self.sessions.changed.values():
            yield "sessions"
            if session.stopped_at and session.running:
                yield "outbox"
            if session.needs_transcript:
                yield "history"
