"""Keeps the `Project` table, each session's `project_name` and each item's `project` in step with the sessions."""

from collections import defaultdict

from inbox.models import InboxItem, Project, Session
from inbox.models.project import project_names
from inbox.models.session import project_name
from inbox.store.identity_map import IdentityMap


class Projects:
    def __init__(self, sessions: IdentityMap[Session], items: IdentityMap[InboxItem]) -> None:
        self._sessions = sessions
        self._items = items
        # Each session's project and server, as the database has them.
        self._stored_project: dict[str, str] = {}
        self._stored_server: dict[str, int] = {}

    def note_loaded(self, session: Session) -> None:
        self._stored_project[session.id] = session.project
        self._stored_server[session.id] = session.server_id

    def update(self) -> None:
        changed = self._sessions.changed.values()
        moved = [session for session in changed if session.project != self._stored_project.get(session.id, "")]
        if moved:
            self._name_projects(moved)
            self._move_stored_items(moved)
        for item in self._items.loaded():
            if session := self._sessions.get(item.session_id):
                item.project = session.project
        self._add_projects()

    def _name_projects(self, moved: list[Session]) -> None:
        """A new project renames any other whose folder has the same name, so that the two can be told apart."""
        before = project_names(Project.objects.values_list("path", flat=True))
        added = {session.project for session in moved if not session.parent_id} - before.keys()
        names = project_names([*before, *added]) if added else before
        for path, name in names.items():
            if name != (before.get(path) or project_name(path)):
                self._rename(path, name)
        for session in moved:
            session.project_name = names.get(session.project) or project_name(session.project)

    def _rename(self, path: str, name: str) -> None:
        for session in self._sessions.adopt(Session.objects.filter(project=path)):
            if session.project == path:
                session.project_name = name
                self._sessions.save(session)
        # Their cards name the project, so they need a new revision to be drawn again.
        for item in self._items.adopt(InboxItem.objects.filter(state="pending", project=path)):
            self._items.save(item)

    def _move_stored_items(self, moved: list[Session]) -> None:
        """Settled items move too, since a session's project may be reported only after they were decided."""
        session_ids = defaultdict(list)
        for session in moved:
            if session.id in self._stored_project:
                session_ids[session.project].append(session.id)
        for project, ids in session_ids.items():
            InboxItem.objects.filter(session_id__in=ids).update(project=project)

    def _add_projects(self) -> None:
        roots = (session for session in self._sessions.changed.values() if session.project and not session.parent_id)
        places = {
            (root.project, root.server_id)
            for root in roots
            if root.project != self._stored_project.get(root.id) or root.server_id != self._stored_server.get(root.id)
        }
        projects = [Project(path=path, server_id=server_id) for path, server_id in places]
        Project.objects.bulk_create(projects, ignore_conflicts=True)
