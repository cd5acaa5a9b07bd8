from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Abs

from inbox import sources
from inbox.models.project import NO_PROJECT, project_names
from inbox.models.session_bases.edits import EditFields
from inbox.models.session_bases.presence import PresenceFields
from inbox.models.session_bases.run import RUNNING, RunFields
from inbox.models.session_bases.safeguards import SafeguardFields
from inbox.models.session_bases.stop import StopFields
from inbox.models.session_bases.talk import TalkFields
from inbox.models.session_bases.transcript import TranscriptFields
from inbox.models.session_bases.tree import TreeFields
from inbox.models.session_bases.usage import UsageFields

CUT_SHORT = Q(run=RunFields.Run.FAILED) | Q(run=RunFields.Run.STOPPED)
ARCHIVED = Q(archived=True) | Q(archived_here=True)
OPEN_TREE = Q(parent_id="", archived=False, archived_here=False)
# `path` picks the roots here, and no other query uses it so. SQLite therefore chooses this index, and only for these.
YOUR_TURN = Q(path="", active=False, archived=False, archived_here=False, ended_at__gt=F("opened_at"))
# An indexed expression for the server's id, which only search uses. If the plain column had an index, SQLite would
# start every query from it.
SERVER_KEY = Abs("server_id")


class Session(
    RunFields,
    TranscriptFields,
    TreeFields,
    StopFields,
    TalkFields,
    SafeguardFields,
    PresenceFields,
    EditFields,
    UsageFields,
):
    """One agent conversation. Its other columns are in `session_bases`. Only the store sets the derived ones."""

    id = models.TextField(primary_key=True)
    server = models.ForeignKey("Server", models.PROTECT, related_name="+", db_index=False)
    # The `Kind.family` of its server, so that a row needs no second query.
    source = models.TextField(default="")
    parent_id = models.TextField(default="")
    root_id = models.TextField()
    # The ids of its ancestors, root first, each followed by a slash.
    path = models.TextField(default="")

    title = models.TextField(default="")
    # When we received `title`, by `clock.stamp`. An event with an older stamp does not replace it.
    title_stamp = models.BigIntegerField(default=0)
    project = models.TextField(default="")
    # Derived: what `project_names` calls its project, so that a row needs no second query.
    project_name = models.TextField(default=NO_PROJECT)
    directory = models.TextField(default="")
    # The top folder of the git worktree that holds `directory`. Outside git, that folder. Empty if unknown.
    checkout = models.TextField(default="")
    # As of its latest run. `lib/checkouts.py` has the values that stand for no branch.
    branch = models.TextField(default="")
    agent = models.TextField(default="")
    model = models.TextField(default="")

    # False for a placeholder: its events or its children name it, but its source has not described it yet.
    known = models.BooleanField(default=False)
    # Archived in its source, and archived in Sessionsite.
    archived = models.BooleanField(default=False)
    archived_here = models.BooleanField(default=False)
    deleted = models.BooleanField(default=False)

    reported_cost = models.FloatField(default=0)
    # The part of `reported_cost` that a fork copied from its original.
    copied_cost = models.FloatField(default=0)
    # What all of its own steps cost, the undone ones too. Null until a step is removed: see `projection/costs.py`.
    cost_of_steps = models.FloatField(null=True)

    created_at = models.BigIntegerField(default=0)
    updated_at = models.BigIntegerField(default=0)
    # When a person last opened it or wrote to it.
    opened_at = models.BigIntegerField(default=0)
    revision = models.BigIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["revision"], name="session_changes"),
            models.Index(fields=["root_id"], name="session_tree"),
            # `known` and `deleted` are included so that trees can be counted from the index alone.
            models.Index(fields=["parent_id", "tree_updated_at", "known", "deleted"], name="session_children"),
            models.Index(fields=["project", "tree_updated_at"], condition=Q(parent_id=""), name="session_peers"),
            # Keeps listing unarchived trees fast on a site where nearly every tree is archived.
            models.Index(fields=["parent_id", "tree_updated_at"], condition=OPEN_TREE, name="session_open"),
            models.Index(
                fields=["project", "parent_id", "tree_updated_at"], condition=OPEN_TREE, name="session_open_in_project"
            ),
            models.Index(fields=["project", "title", "parent_id", "tree_updated_at"], name="session_titles"),
            models.Index(fields=["parent_id", "tree_updated_at"], condition=ARCHIVED, name="session_archived"),
            models.Index(fields=["finished_at"], condition=Q(finished_at__gt=0), name="session_finished"),
            models.Index(fields=["finish_announced"], condition=Q(finish_announced__gt=0), name="session_announced"),
            models.Index(
                fields=["run", "tree_updated_at", "project", "server"], condition=CUT_SHORT, name="session_cut_short"
            ),
            models.Index(SERVER_KEY, "parent_id", "tree_updated_at", name="session_server"),
            models.Index(fields=["tools_blocked_at"], condition=Q(tools_blocked_at__gt=0), name="session_blocked"),
            models.Index(fields=["root_id"], condition=Q(active=True), name="session_active"),
            models.Index(fields=["updated_at"], condition=Q(edits_unlisted=True), name="session_edits_unlisted"),
            models.Index(fields=["path"], condition=Q(path="", active=True), name="session_active_roots"),
            models.Index(fields=["path", "tree_updated_at"], condition=YOUR_TURN, name="session_your_turn"),
            models.Index(fields=["server"], condition=Q(end_unconfirmed=True), name="session_unconfirmed"),
            models.Index(
                fields=["opened_at", "updated_at"], condition=Q(needs_transcript=True), name="session_needs_transcript"
            ),
        ]

    @property
    def name(self) -> str:
        return self.title or "Untitled session"

    @property
    def ancestor_ids(self) -> list[str]:
        return self.path.split("/")[:-1]

    @property
    def tree_state(self) -> str:
        state = self.state
        if state == self.State.WAITING or self.below_waiting:
            return self.State.WAITING
        if state in RUNNING or self.below_working:
            return self.State.WORKING
        return self.State.UNKNOWN if self.below_active else state

    @property
    def can_be_archived(self) -> bool:
        """True for a root, unless its tree is known to be running and has not been stopped."""
        return not self.parent_id and (
            not self.active or self.tree_state == self.State.UNKNOWN or bool(self.stopped_at)
        )

    @property
    def takes_messages(self) -> bool:
        return self.server.takes_messages and not self.obstacle

    @property
    def can_stop(self) -> bool:
        return self.server.can_stop and not self.obstacle

    @property
    def cost(self) -> float:
        return round(max(self.reported_cost - self.copied_cost, self.cost_of_steps or 0, self.counted_cost), 9)

    @property
    def tree_cost(self) -> float:
        return round(self.cost + self.below_cost, 9)

    @property
    def your_turn(self) -> bool:
        return not self.parent_id and not self.active and self.ended_at > self.opened_at

    @property
    def ref(self) -> sources.Ref:
        return sources.Ref(self.id, self.directory)


def project_name(project: str) -> str:
    """The name of the project's folder alone, which another project may share."""
    return project_names([project])[project]
