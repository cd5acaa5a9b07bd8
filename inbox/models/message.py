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
        SPAWN = "spawn"  # a request for a child, which is queued under the parent
        TASK = "task"  # the child's first prompt, which a spawn becomes once the child exists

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
    # The session that sent it, and that session's title at the time.
    sender_id = models.TextField(default="")
    sender_title = models.TextField(default="")
    # The person who wrote or edited it.
    author = models.TextField(default="")
    text = models.TextField()
    item_id = models.TextField(default="")

    # For a prompt: what the session changes to when it is delivered. Empty keeps what it has then.
    agent = models.TextField(default="")
    model = models.TextField(default="")
    # The session may have made that switch, and goes back to these if the message is withdrawn or fails.
    has_switched = models.BooleanField(default=False)
    previous_agent = models.TextField(default="")
    previous_model = models.TextField(default="")
    # The id of the subagent that this message asks the recipient to continue.
    resumes_id = models.TextField(default="")
    # For an answer: the question that was asked.
    question = models.TextField(default="")
    # For a result: how the child's run ended.
    outcome = models.TextField(default="")
    # For a spawn or task.
    child_title = models.TextField(default="")
    # For a spawn: the parent's tool call is still waiting, and will itself return the child's id or the failure.
    caller_waits = models.BooleanField(default=False)
    # This message starts a run in a child, and the parent has not yet been sent that run's result.
    owes_result = models.BooleanField(default=False)

    state = models.TextField(choices=State, default=State.QUEUED.value)
    reason = models.TextField(default="")
    # Holds that only a person can lift. The outbox also holds messages for a session that cannot take them now.
    under_review = models.BooleanField(default=False)
    over_limit = models.BooleanField(default=False)
    # When the source accepted it.
    delivered_at = models.BigIntegerField(default=0)
    # The `order` of its entry, once it is in the transcript.
    order = models.BigIntegerField(default=0)

    # Whether it should start a run in an idle session.
    wake = models.BooleanField(default=True)
    # A run ended without reading it, and the outbox has made its one attempt to wake the session.
    wake_attempted = models.BooleanField(default=False)
    # A person has pressed Wake, so the outbox need not wait to see whether the delivery starts a run.
    wake_requested = models.BooleanField(default=False)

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
            models.Index(fields=["state", "session"], condition=models.Q(has_switched=True), name="message_switched"),
        ]

    @property
    def from_person(self) -> bool:
        return self.kind == self.Kind.PROMPT


# Plain values, so that the tuples can be written into SQL.
UNSENT = (Message.State.HELD.value, Message.State.QUEUED.value)
OPEN = (*UNSENT, Message.State.DELIVERED.value)
