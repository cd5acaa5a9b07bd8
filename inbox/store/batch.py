"""The one write path: a transaction with a revision, which keeps every tree's sums true."""

import heapq
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property

from django.db import OperationalError, connection, models, transaction

from inbox import clock
from inbox.models import Budget, Entry, Grant, InboxItem, Message, Project, Server, Session, Site, Token
from inbox.models.message import OPEN
from inbox.models.project import project_names
from inbox.models.rule import Rule
from inbox.models.session import project_name
from inbox.store import changes, health
from inbox.store.rows import having, upsert, where
from inbox.store.tree_sums import Share, replace_share, share

# SQLite's own lock is polled with growing sleeps, so a busy stream could starve a person's click.
_turn = threading.RLock()
TURN_SECONDS = 10
# A delivery that the server never confirmed may have reached it all the same.
GIVEN_UP = ("cancelled", "declined", "failed")


@contextmanager
def writing() -> Iterator["Batch"]:
    """Writers run one at a time, across processes too, so what is read here holds until the commit."""
    if not _turn.acquire(timeout=TURN_SECONDS):
        raise OperationalError("database is locked")
    try:
        with transaction.atomic():
            with connection.cursor() as cursor:
                cursor.execute("UPDATE inbox_site SET revision = revision + 1 RETURNING revision")
                row = cursor.fetchone()
            batch = Batch(row[0] if row else Site.objects.create(id=1, revision=1).revision)
            yield batch
            batch.flush()
        changes.wrote(batch.revision, batch.topics)
    finally:
        _turn.release()
    health.clear("database")


class Batch:
    """Rows are read once, changed in memory, marked with `save`, and written together."""

    def __init__(self, revision: int) -> None:
        self.revision = revision
        self.topics: set[str] = set()
        self.sessions: dict[str, Session | None] = {}
        self.entries: dict[str, Entry | None] = {}
        self.spenders: list[Session] = []  # those whose cost rose in this batch
        self.parents: set[str] = set()  # those that gained a child in this batch
        self._servers: dict[int, Server] = {}
        self._items: dict[str, InboxItem | None] = {}
        self._items_of: dict[str, dict[str, InboxItem]] = {}
        self._messages_of: dict[str, dict[str, Message]] = {}
        self._messages: dict[str, Message] = {}
        self._with_items: set[str] = set()  # sessions whose pending items are all loaded
        self._with_messages: set[str] = set()  # likewise, their messages
        self._counted: dict[str, tuple[str, Share]] = {}  # each session's parent, and what that has summed of it
        self._places: dict[str, tuple[str, int]] = {}  # each session's project and server, as they were loaded
        self._projects: set[tuple[str, int]] = set()  # the places that may be new
        self._blocking: set[str] = set()  # items that their session's `requests` counts
        self._under_review: set[str] = set()  # likewise, its `reviews`
        self._changed: dict[type, dict[str, models.Model]] = {Session: {}, Entry: {}, InboxItem: {}, Message: {}}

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

    def load_sessions(self, ids: Iterable[str]) -> None:
        """Loads their ancestors too, since any change may reach the root."""
        if missing := {id for id in ids if id not in self.sessions}:
            self.sessions.update(dict.fromkeys(missing))
            self.adopt(having(Session, "id", missing))

    def adopt(self, rows: Iterable[Session]) -> list[Session]:
        """This batch's own copies of the rows of a query."""
        own = []
        for row in rows:
            session = self.sessions.get(row.id)
            if session is None:
                session = self.sessions[row.id] = row
                self._places[row.id] = row.project, row.server_id
                self._counted[row.id] = (row.parent_id, share(row))
            own.append(session)
        self.load_sessions(id for session in own for id in session.ancestor_ids)
        return own

    def session(self, id: str) -> Session | None:
        if id not in self.sessions:
            self.load_sessions([id])
        return self.sessions[id]

    def root_of(self, session: Session) -> Session:
        return self.session(session.root_id) or session

    def subtree(self, top: Session) -> list[Session]:
        """The session and its descendants, parents first."""
        prefix = f"{top.path}{top.id}/"
        self.adopt(Session.objects.filter(root_id=top.root_id, path__startswith=prefix))
        below = [session for session in self.sessions.values() if session and session.path.startswith(prefix)]
        return [top, *sorted(below, key=lambda session: session.path.count("/"))]

    def load_entries(self, refs: Iterable[str]) -> None:
        if missing := {ref for ref in refs if ref not in self.entries}:
            self.entries.update(dict.fromkeys(missing))
            self.entries.update((entry.ref, entry) for entry in having(Entry, "ref", missing))

    def entry(self, session_id: str, key: str) -> Entry | None:
        ref = f"{session_id}/{key}"
        if ref not in self.entries:
            self.load_entries([ref])
        return self.entries[ref]

    def drop_transcript(self, session_id: str) -> None:
        Entry.objects.filter(session_id=session_id).delete()
        for ref in [ref for ref in self.entries if ref.startswith(f"{session_id}/")]:
            self.entries[ref] = None
            self._changed[Entry].pop(ref, None)

    def load_items(self, ids: Iterable[str]) -> None:
        if missing := {id for id in ids if id not in self._items}:
            self._items.update(dict.fromkeys(missing))
            self.adopt_items(having(InboxItem, "id", missing))

    def adopt_items(self, rows: Iterable[InboxItem]) -> list[InboxItem]:
        own = []
        for row in rows:
            item = self._items.get(row.id)
            if item is None:
                item = self._items[row.id] = self._items_of.setdefault(row.session_id, {})[row.id] = row
                if row.blocks:
                    self._blocking.add(row.id)
                if row.under_review:
                    self._under_review.add(row.id)
            own.append(item)
        self.load_sessions(item.session_id for item in own)
        return own

    def item(self, id: str) -> InboxItem | None:
        self.load_items([id])
        return self._items[id]

    def load_pending(self, session_ids: Iterable[str]) -> None:
        if missing := set(session_ids) - self._with_items:
            self._with_items |= missing
            self.adopt_items(having(InboxItem, "session_id", missing, "state = 'pending'"))

    def pending(self, session_id: str) -> list[InboxItem]:
        self.load_pending([session_id])
        return [item for item in self._items_of.get(session_id, {}).values() if item.pending]

    def load_messages(self, session_ids: Iterable[str]) -> None:
        if missing := set(session_ids) - self._with_messages:
            self._with_messages |= missing
            self.adopt_messages(
                having(Message, "session_id", missing, f"state IN {OPEN + GIVEN_UP} ORDER BY created_at")
            )

    def adopt_messages(self, rows: Iterable[Message]) -> list[Message]:
        own = [self._messages.setdefault(row.id, row) for row in rows]
        for message in own:
            self._messages_of.setdefault(message.session_id, {})[message.id] = message
        return own

    def message(self, id: str) -> Message | None:
        return self._messages.get(id) or next(iter(self.adopt_messages(Message.objects.filter(id=id))), None)

    def messages(self, session_id: str) -> list[Message]:
        """Those that the session has yet to see."""
        self.load_messages([session_id])
        return [message for message in self._messages_of.get(session_id, {}).values() if message.state in OPEN]

    def unplaced_message(self, session_id: str, id: str) -> Message | None:
        """The message, unless it has been found in the transcript already."""
        self.load_messages([session_id])
        message = self._messages_of.get(session_id, {}).get(id)
        return message if message and not message.order else None

    def save(self, row: Session | Entry | InboxItem | Message | Rule | Server | Token) -> None:
        row.revision = self.revision
        if isinstance(row, Session):
            self.sessions[row.id] = self._changed[Session][row.id] = row
        elif isinstance(row, Entry):
            self.entries[row.ref] = self._changed[Entry][row.ref] = row
        elif isinstance(row, InboxItem):
            self._items[row.id] = self._changed[InboxItem][row.id] = row
            self._items_of.setdefault(row.session_id, {})[row.id] = row
            self._count(row)
        elif isinstance(row, Message):
            self._changed[Message][row.id] = self.adopt_messages([row])[0]
            self.topics |= {"outbox", "sessions", "items"}
        else:
            row.save()
            self._changed_setting(row)

    def remove(self, rule: Rule) -> None:
        rule.delete()
        self._changed_setting(rule)

    def _changed_setting(self, row: Rule | Server | Token) -> None:
        vars(self).pop("grants", None)
        vars(self).pop("budgets", None)
        self.topics.add("tokens" if isinstance(row, Token) else "site")

    def _count(self, item: InboxItem) -> None:
        self.topics.add("items")
        item.created_revision = item.created_revision or self.revision
        session = self.session(item.session_id)
        assert session
        if item.blocks != (item.id in self._blocking):
            self._blocking ^= {item.id}
            session.requests += 1 if item.blocks else -1
            session.progress_at = clock.now()
            self.save(session)
        if item.under_review != (item.id in self._under_review):
            self._under_review ^= {item.id}
            session.reviews += 1 if item.under_review else -1
            session.progress_at = clock.now()
            self.save(session)

    def flush(self) -> None:
        self._name_projects()
        self.roll_up()
        self._file_items()
        for model, rows in self._changed.items():
            if rows:
                upsert(model, rows.values())
        new = [Project(path=path, server_id=server_id) for path, server_id in self._projects]
        Project.objects.bulk_create(new, ignore_conflicts=True)

    def _name_projects(self) -> None:
        """Names the project of each new or moved session. A new project renames any whose folder has the same name."""
        changed = [session for id in self._changed[Session] if (session := self.sessions[id])]
        placed = [session for session in changed if session.project != self._places.get(session.id, ("", 0))[0]]
        if not placed:
            return
        before = project_names(Project.objects.values_list("path", flat=True))
        added = {session.project for session in placed if not session.parent_id} - before.keys()
        names = project_names([*before, *added]) if added else before
        for path, name in names.items():
            if name != (before.get(path) or project_name(path)):
                self._rename_project(path, name)
        for session in placed:
            session.project_name = names.get(session.project) or project_name(session.project)

    def _rename_project(self, path: str, name: str) -> None:
        for session in self.adopt(Session.objects.filter(project=path)):
            if session.project == path:
                session.project_name = name
                self.save(session)
        for item in self.adopt_items(InboxItem.objects.filter(state="pending", project=path)):
            self.save(item)  # its card names the project

    def _file_items(self) -> None:
        """Items bear their session's project, which may change, or be heard of only after they are settled."""
        for item in self._items.values():
            if item and (session := self.sessions[item.session_id]):
                item.project = session.project
        moved = defaultdict(list)
        for id, (project, _) in self._places.items():
            if (session := self.sessions[id]) and session.project != project:
                moved[session.project].append(id)
        for project, ids in moved.items():
            InboxItem.objects.filter(session_id__in=ids).update(project=project)

    def roll_up(self) -> None:
        """Passes each change up its own branch, deepest first, so the cost never depends on the tree's size."""
        changed = self._changed[Session]
        queue = [(-session.path.count("/"), id) for id in changed if (session := self.sessions[id])]
        heapq.heapify(queue)
        while queue:
            session = self.sessions[heapq.heappop(queue)[1]]
            assert session
            counted_by, before = self._counted.get(session.id, ("", Share()))
            after = share(session)
            self._counted[session.id] = (session.parent_id, after)
            self._derive(session, after)
            parent = self.sessions.get(session.parent_id)
            if not counted_by:
                before = Share()
            if parent is None or (before == after and session.tree_updated_at <= parent.tree_updated_at):
                continue
            replace_share(parent, before, after)
            parent.tree_updated_at = max(parent.tree_updated_at, session.tree_updated_at)
            if parent.id not in changed:
                self.save(parent)
                heapq.heappush(queue, (-parent.path.count("/"), parent.id))

    def _derive(self, session: Session, own: Share) -> None:
        self.topics.add("sessions")
        place = session.project, session.server_id
        if session.project and not session.parent_id and place != self._places.get(session.id):
            self._projects.add(place)
        if not (session.active and own.below_active):
            session.listing_revision = self.revision
        if not session.parent_id and session.active != (own.below_active > 0):
            ended = session.active and session.run in ("idle", "failed") and not session.stopped_at
            session.finished_at, session.archived_here = clock.now() if ended else 0, False
        session.active = own.below_active > 0
        session.tree_updated_at = max(session.tree_updated_at, session.updated_at)
        if session.stopped_at and session.running:
            self.topics.add("outbox")
        if session.needs_transcript:
            self.topics.add("history")
