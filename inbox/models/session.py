from django.db import models
from django.db.models import Q
from django.db.models.functions import Abs

from inbox import sources
from inbox.models.project import NO_PROJECT, project_names

RUNNING = ("working", "retrying")
CUT_SHORT = Q(run="failed") | Q(run="stopped")
PUT_AWAY = Q(archived=True) | Q(archived_here=True)
OPEN_TREE = Q(parent_id="", archived=False, archived_here=False)
# The server's id, in a form that only search asks for. SQLite would start every query from an index on the column.
SERVER_KEY = Abs("server_id")


class Session(models.Model):
    """One agent conversation. `Batch` keeps the derived columns true; nothing else may set them."""

    id = models.TextField(primary_key=True)
    server = models.ForeignKey("Server", models.PROTECT, related_name="+", db_index=False)
    parent_id = models.TextField(default="")
    root_id = models.TextField()
    # The ids above it, root first, each followed by a slash.
    path = models.TextField(default="")
    title = models.TextField(default="")
    project = models.TextField(default="")
    # Derived: what `project_names` calls its project, so that a row needs no second query.
    project_name = models.TextField(default=NO_PROJECT)
    directory = models.TextField(default="")
    agent = models.TextField(default="")
    model = models.TextField(default="")

    # False while we have only heard of it from its events or its children.
    known = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    # Archived here, rather than in OpenCode.
    archived_here = models.BooleanField(default=False)
    deleted = models.BooleanField(default=False)
    pruned = models.BooleanField(default=False)
    needs_transcript = models.BooleanField(default=False)
    # A person has asked for its transcript to be loaded, however old it is.
    transcript_wanted = models.BooleanField(default=False)
    # Counts the gaps heard of, so that loading its transcript does not close one that opened meanwhile.
    transcript_gaps = models.IntegerField(default=0)

    # The server's last word, and why. `state` adds what we know besides.
    run = models.TextField(default="idle")
    detail = models.TextField(default="")
    # While it runs: each other server's last word on it, as [when we heard it, whether it runs there too].
    other_runs = models.JSONField(default=dict)
    retry_at = models.BigIntegerField(default=0)
    unreachable_since = models.BigIntegerField(default=0)
    requests = models.IntegerField(default=0)
    # How many of its asks, messages and spawns wait for a person's review.
    reviews = models.IntegerField(default=0)
    reported_cost = models.FloatField(default=0)
    copied_cost = models.FloatField(default=0)

    # Entries that still run, and the latest few, so that a row needs no second query.
    open_entries = models.JSONField(default=dict)
    recent = models.JSONField(default=list)
    last_words = models.TextField(default="")
    last_words_order = models.BigIntegerField(default=0)
    # The key of the first entry that is undone, while a redo could still bring it back.
    undone_from = models.TextField(default="")

    created_at = models.BigIntegerField(default=0)
    updated_at = models.BigIntegerField(default=0)
    started_at = models.BigIntegerField(default=0)
    ended_at = models.BigIntegerField(default=0)
    opened_at = models.BigIntegerField(default=0)
    # The stop mark: while it is set, every run is interrupted.
    stopped_at = models.BigIntegerField(default=0)
    stopped_by = models.TextField(default="")
    # When this run was last told to stop. A second interrupt on its heels could land on a person's next prompt.
    interrupted_at = models.BigIntegerField(default=0)
    # Set while its server may hold our rule that keeps its tools from starting.
    tools_blocked_at = models.BigIntegerField(default=0)
    run_stamp = models.BigIntegerField(default=0)
    title_stamp = models.BigIntegerField(default=0)

    # For an HTTP agent's session. By the agent's own clock: its latest state, and its latest title.
    state_reported_at = models.BigIntegerField(default=0)
    title_reported_at = models.BigIntegerField(default=0)
    # When a batch first left it out of `alive`, if nothing has vouched for it since.
    unvouched_since = models.BigIntegerField(default=0)
    # A person ended its run here, and its agent has yet to say that it has ended.
    end_unconfirmed = models.BooleanField(default=False)

    spawned = models.BooleanField(default=False)
    waits_until = models.BigIntegerField(default=0)
    invented_ids = models.IntegerField(default=0)
    # The call that keeps failing, as a digest, and how many times in a row it has.
    failing = models.TextField(default="")
    failures = models.IntegerField(default=0)
    # By our own clock. `stall_alerted_for` is the `progress_at` for which an alert was raised.
    progress_at = models.BigIntegerField(default=0)
    stall_alerted_for = models.BigIntegerField(default=0)
    # On a root: when its tree ended, until the person has been told; and the revision at which they were.
    finished_at = models.BigIntegerField(default=0)
    finish_announced = models.BigIntegerField(default=0)
    # On a root: how many messages its tree has sent, and since when, with no word from a person.
    agent_messages = models.IntegerField(default=0)
    agent_messages_since = models.BigIntegerField(default=0)

    # Derived: sums over the descendants, and over the sessions of each branch below it that has ended.
    below_cost = models.FloatField(default=0)
    below_waiting = models.IntegerField(default=0)
    below_working = models.IntegerField(default=0)
    below_active = models.IntegerField(default=0)
    done_count = models.IntegerField(default=0)
    done_failed = models.IntegerField(default=0)
    done_stopped = models.IntegerField(default=0)
    done_cost = models.FloatField(default=0)
    active = models.BooleanField(default=False)
    tree_updated_at = models.BigIntegerField(default=0)
    # The last revision that may have changed which finished trees the overview lists.
    listing_revision = models.BigIntegerField(default=0)
    revision = models.BigIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["revision"], name="session_changes"),
            models.Index(fields=["root_id"], name="session_tree"),
            # With the last two, counting the trees reads no row.
            models.Index(fields=["parent_id", "tree_updated_at", "known", "deleted"], name="session_children"),
            models.Index(fields=["project", "tree_updated_at"], condition=Q(parent_id=""), name="session_peers"),
            # For those who archive nearly every tree.
            models.Index(fields=["parent_id", "tree_updated_at"], condition=OPEN_TREE, name="session_open"),
            models.Index(fields=["project", "parent_id", "tree_updated_at"], condition=OPEN_TREE, name="session_near"),
            models.Index(fields=["project", "title"], name="session_titles"),
            models.Index(fields=["parent_id", "tree_updated_at"], condition=PUT_AWAY, name="session_put_away"),
            models.Index(fields=["finished_at"], condition=Q(finished_at__gt=0), name="session_finished"),
            models.Index(fields=["finish_announced"], condition=Q(finish_announced__gt=0), name="session_told"),
            models.Index(
                fields=["run", "tree_updated_at", "project", "server"], condition=CUT_SHORT, name="session_cut_short"
            ),
            models.Index(SERVER_KEY, "parent_id", "tree_updated_at", name="session_server"),
            models.Index(fields=["tools_blocked_at"], condition=Q(tools_blocked_at__gt=0), name="session_blocked"),
            models.Index(fields=["root_id"], condition=Q(active=True), name="session_active"),
            models.Index(fields=["server"], condition=Q(end_unconfirmed=True), name="session_unconfirmed"),
            models.Index(fields=["opened_at", "updated_at"], condition=Q(needs_transcript=True), name="session_behind"),
        ]

    @property
    def name(self) -> str:
        return self.title or "Untitled session"

    @property
    def ancestor_ids(self) -> list[str]:
        return self.path.split("/")[:-1]

    @property
    def running_calls(self) -> list[list]:
        """Each as [order, tool, summary, child id]. Any other open entry is only [order]."""
        return [line for line in self.open_entries.values() if len(line) > 1]

    @property
    def awaited_ids(self) -> set[str]:
        """The children that its running calls wait on."""
        return {child_id for *_, child_id in self.running_calls if child_id}

    @property
    def running(self) -> bool:
        return self.run in RUNNING

    @property
    def state(self) -> str:
        if self.unreachable_since and (self.running or self.requests):
            return "unknown"
        # A session that has ended its turn is not held up by a review.
        return "waiting" if self.requests or (self.reviews and self.running) else self.run

    @property
    def tree_state(self) -> str:
        state = self.state
        if state == "waiting" or self.below_waiting:
            return "waiting"
        if state in RUNNING or self.below_working:
            return "working"
        return "unknown" if self.below_active else state

    @property
    def can_be_archived(self) -> bool:
        """A root, unless its tree is known to be at work and nobody has told it to stop."""
        return not self.parent_id and (not self.active or self.tree_state == "unknown" or bool(self.stopped_at))

    @property
    def cost(self) -> float:
        return round(max(self.reported_cost - self.copied_cost, 0), 9)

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
    """Its folder's name alone, which another project may share."""
    return project_names([project])[project]
