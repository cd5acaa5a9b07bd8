from django.db import models


class Kind(models.TextChoices):
    PERMISSION = "permission"
    QUESTION = "question"
    ASK = "ask"
    MESSAGE = "message"
    SPAWN = "spawn"
    ALERT = "alert"
    UNSEEN_REQUEST = ""


class State(models.TextChoices):
    PENDING = "pending"
    ALLOWED = "allowed"
    DENIED = "denied"
    ANSWERED = "answered"
    DISMISSED = "dismissed"
    EXPIRED = "expired"


class Action(models.TextChoices):
    """What a person can do with an item."""

    ALLOW = "allow"
    ALWAYS = "always"
    ALLOW_CALL = "allow_call"
    ALLOW_EDITS = "allow_edits"
    DENY = "deny"
    DENY_AND_STOP = "deny_and_stop"
    ANSWER = "answer"
    DISMISS = "dismiss"
    # Only alerts offer these.
    RAISE = "raise"
    RESUME = "resume"
    STOP = "stop"
    TELL = "tell"

    @property
    def outcome(self) -> State:
        """The state in which this action leaves its item."""
        match self:
            case Action.ALLOW | Action.ALWAYS | Action.ALLOW_CALL | Action.ALLOW_EDITS:
                return State.ALLOWED
            case Action.DENY | Action.DENY_AND_STOP:
                return State.DENIED
            case Action.ANSWER:
                return State.ANSWERED
        return State.DISMISSED

    @property
    def creates_grant(self) -> bool:
        return self in (Action.ALLOW_CALL, Action.ALLOW_EDITS)
