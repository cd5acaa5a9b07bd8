from django.db import models

from inbox import clock, sources


class Message(models.Model):
    """Text on its way into a session."""

    class Kind(models.TextChoices):
        PROMPT = "prompt"  # from a person
        NOTE = "note"  # from Sessionsite
        ASK = "ask"
        ANSWER = "answer"
        SEND = "message"
        REPORT = "report"
        RESULT = "result"
        SPAWN = "spawn"  # addressed to the parent, until there is a child
        TASK = "task"  # what a spawn then becomes

    class State(models.TextChoices):
        HELD = "held"  # `reason` says why
        QUEUED = "queued"  # the outbox will send it
        DELIVERED = "delivered"  # the source has it
        SEEN = "seen"  # a step has read it
        DECLINED = "declined"
        CANCELLED = "cancelled"
        FAILED = "failed"

    # Also its id in the source, which makes a repeated delivery harmless.
    id = models.TextField(primary_key=True, default=sources.message_id)
    session = models.ForeignKey("Session", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    kind = models.TextField(choices=Kind, default=Kind.PROMPT)
    # The session that sent it, with its title then.
    sender_id = models.TextField(default="")
    sender_title = models.TextField(default="")
    # The person who wrote or edited it.
    author = models.TextField(default="")
    text = models.TextField()
    # A spawn's title; the question that an answer is to; how a result's run ended.
    subject = models.TextField(default="")
    item_id = models.TextField(default="")
    # The subagent that it asks its session to continue.
    resumes_id = models.TextField(default="")
    wake = models.BooleanField(default=True)

    state = models.TextField(choices=State, default=State.QUEUED.value)
    reason = models.TextField(default="")
    # What only a person can lift. The outbox also holds messages for a session that cannot take them now.
    under_review = models.BooleanField(default=False)
    over_limit = models.BooleanField(default=False)
    # When the server took it, and its place in the transcript once it is there.
    delivered_at = models.BigIntegerField(default=0)
    order = models.BigIntegerField(default=0)
    woken = models.BooleanField(default=False)
    # It starts a run in a child, whose parent has yet to hear how that ended.
    owes_result = models.BooleanField(default=False)
    created_at = models.BigIntegerField(default=clock.now)
    revision = models.BigIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["session", "revision"], name="message_changes"),
            models.Index(fields=["revision"], name="message_revision"),
            models.Index(fields=["sender_id"], name="message_sender"),
            models.Index(fields=["state", "session"], name="message_state"),
            models.Index(fields=["state", "created_at"], condition=models.Q(state="delivered"), name="message_unread"),
            models.Index(fields=["owes_result"], condition=models.Q(owes_result=True), name="message_owed"),
        ]

    @property
    def from_person(self) -> bool:
        return self.kind == self.Kind.PROMPT


# Plain values, so that the tuples can be written into SQL.
UNSENT = (Message.State.HELD.value, Message.State.QUEUED.value)
OPEN = (*UNSENT, Message.State.DELIVERED.value)
