from django.db import models

from inbox import calls
from inbox.models.amounts import Amounts
from inbox.models.session import Session
from inbox.sources.arguments import guess_command, guess_description


class Undo(models.TextChoices):
    NONE = ""
    STAGED = "staged"  # a redo can bring it back
    REMOVED = "removed"  # its source no longer has it


def message_of(key: str) -> str:
    """The entries of one message share their key up to its first slash."""
    return key.partition("/")[0]


class Entry(models.Model):
    """One item of a transcript."""

    class Kind(models.TextChoices):
        PROMPT = "prompt"
        NOTE = "note"  # text put into the session by something other than a person
        TEXT = "text"  # the agent's reply
        THOUGHT = "thought"
        CALL = "call"  # a tool call
        STEP = "step"  # one request to the model, with the calls that it makes
        ERROR = "error"
        TITLE = "title"  # the session's title, stored for search and never shown

    class Status(models.TextChoices):
        RUNNING = "running"
        COMPLETED = "completed"
        FAILED = "failed"
        INTERRUPTED = "interrupted"

    # "<session id>/<key>". It is one column so that a batch finds all its entries with one `IN`.
    ref = models.TextField(unique=True)
    session = models.ForeignKey("Session", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    kind = models.TextField(choices=Kind)
    status = models.TextField(choices=Status)
    # Detail that `status` does not give: "denied", or a command's "exit 1".
    ending = models.TextField(default="")
    name = models.TextField(default="")
    summary = models.TextField(default="")
    cost = models.FloatField(default=0)
    # The `Amounts` of a step that have been counted. Empty if none have.
    usage = models.JSONField(default=list)
    # Its time, multiplied by `PLACES`, plus its place among the entries that share that time.
    order = models.BigIntegerField()
    ended_at = models.BigIntegerField(default=0)
    # When a call began to run. From `at` until then, the model was writing its input.
    started_at = models.BigIntegerField(null=True)
    # When the run ended while this entry was still open. The source may report `ended_at` much later, or never.
    cut_off_at = models.BigIntegerField(null=True)
    # The latest period in which it was running while we had no connection to its server.
    unseen_from = models.BigIntegerField(null=True)
    unseen_until = models.BigIntegerField(null=True)
    undo = models.TextField(choices=Undo, default=Undo.NONE.value)
    revision = models.BigIntegerField(default=0)
    # The length of the whole text; more than `len(text)` if we kept only its head and tail.
    size = models.IntegerField(default=0)
    text = models.TextField(default="")
    input = models.JSONField(default=dict)
    # False while a call's input still streams in.
    loaded = models.BooleanField(default=False)
    # A call's `CallDescription`, if its source gave one. Otherwise its input and `diff` describe it.
    description = models.JSONField(default=dict)
    diff = models.TextField(default="")

    PLACES = 1000

    class Meta:
        indexes = [
            models.Index(fields=["session", "order"], name="entry_transcript"),
            models.Index(fields=["session", "revision"], name="entry_changes"),
        ]

    @property
    def key(self) -> str:
        return self.ref.partition("/")[2]

    @property
    def at(self) -> int:
        return self.order // self.PLACES

    @property
    def amounts(self) -> Amounts:
        return Amounts(*self.usage)

    @property
    def call(self) -> calls.CallDescription:
        if self.description:
            return calls.CallDescription.model_validate(self.description)
        return guess_description(self.input, self.diff)

    @property
    def command(self) -> str | None:
        """The same as `call.command`, but it needs no `diff`, which listings defer."""
        return self.description.get("command") if self.description else guess_command(self.input)

    @property
    def child_id(self) -> str:
        """Empty unless the call is bound. Query with `select_related("binding")`; in a batch, use `Batch.child_of`."""
        return self.binding.child_id if hasattr(self, "binding") else ""

    @property
    def run_time(self) -> int:
        """How long a call that has ended ran. It is 0 if a crash may have ended it unseen."""
        if self.status != self.Status.COMPLETED and self.unseen_from:
            return 0
        return self.ended_at - (self.started_at or self.at)

    @property
    def undone(self) -> bool:
        return self.undo != Undo.NONE

    def was_cut_off(self, child: Session) -> bool:
        """Whether this call's subagent did not get to finish. A background one's call has completed long before."""
        return not child.running and (self.status == self.Status.INTERRUPTED or child.run == Session.Run.STOPPED)

    @property
    def outcome(self) -> str:
        return self.status if self.status == self.Status.RUNNING else self.ending or self.status

    @property
    def cut(self) -> bool:
        """Whether `text` is only the start and the end."""
        return self.size > len(self.text)
