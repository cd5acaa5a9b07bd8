from django.db import models
from django.db.models import Q

from inbox import clock
from inbox.events import Question

REQUESTS = ("permission", "question")
REVIEWED = ("ask", "message", "spawn")
DECIDED = Q(decided_at__gt=0)
OUTCOMES = {
    "allow": "allowed",
    "always": "allowed",
    "allow_call": "allowed",
    "allow_edits": "allowed",
    "deny": "denied",
    "deny_and_stop": "denied",
    "answer": "answered",
    "dismiss": "dismissed",
}


def answer_text(decision: dict) -> str:
    return "; ".join(", ".join(values) or "(blank)" for values in decision.get("answers") or ())


def reach_text(decision: dict, patterns: list[str] | None, decided_by: str) -> str:
    """What a decision did besides settling its own item. One that expired on its way did nothing."""
    match decided_by and decision.get("action"):
        case "always":
            return f"always for {', '.join(patterns)}" if patterns else "always in this project"
        case "allow_call":
            return "with an hour's grant for this exact call"
        case "allow_edits":
            return "with an hour's grant for edits in its directory"
        case "deny_and_stop":
            return "ending its run"
    return ""


class InboxItem(models.Model):
    """Something that waits on a person. Once settled, it is the record of what was decided, by whom and why."""

    id = models.TextField(primary_key=True)
    kind = models.TextField()
    state = models.TextField(default="pending")
    session = models.ForeignKey("Session", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    server = models.ForeignKey("Server", models.PROTECT, related_name="+", db_index=False)
    project = models.TextField(default="")
    call = models.TextField(default="")
    summary = models.TextField(default="")
    # All that the card shows. It is a copy, so the record outlives the transcript.
    detail = models.JSONField(default=dict)
    # False until the whole input of a permission's call is known.
    ready = models.BooleanField(default=True)
    # An ask that has been let through. It waits on its target, though a person may still answer it.
    awaits_answer = models.BooleanField(default=False)
    # Equal for permissions with the same tool, whole input and directory.
    fingerprint = models.TextField(default="")
    created_revision = models.BigIntegerField(default=0)  # its first revision
    created_at = models.BigIntegerField(default=clock.now)
    stamp = models.BigIntegerField(default=0)

    # Stored when it is claimed, before it is sent: {"action", "text", "answers", "by"}.
    decision = models.JSONField(default=dict)
    # When a claim that nobody finished is taken up again.
    resend_at = models.BigIntegerField(default=0)
    # The item whose decision also settles this one.
    cause_id = models.TextField(default="")
    decided_by = models.TextField(default="")
    decided_at = models.BigIntegerField(default=0)
    reason = models.TextField(default="")
    revision = models.BigIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(fields=["revision"], name="item_changes"),
            models.Index(fields=["state", "created_at", "id", "kind"], name="item_list"),
            models.Index(fields=["state", "kind"], name="item_count"),
            models.Index(fields=["session", "kind"], name="item_session"),
            models.Index(fields=["fingerprint"], condition=Q(state="pending"), name="item_alike"),
            models.Index(fields=["session"], condition=Q(state="pending"), name="item_pending"),
            models.Index(fields=["decided_at", "kind", "decided_by"], name="item_history"),
            # History's filters. Each index holds the others too, so whichever is chosen reads only the rows it shows.
            models.Index(fields=["project", "decided_at", "state", "kind", "decided_by"], name="item_project"),
            models.Index(
                fields=["state", "decided_at", "kind", "project", "decided_by"], condition=DECIDED, name="item_outcome"
            ),
            models.Index(
                fields=["kind", "decided_at", "state", "project", "decided_by"], condition=DECIDED, name="item_kind"
            ),
        ]

    @property
    def pending(self) -> bool:
        return self.state == "pending"

    @property
    def claimed(self) -> bool:
        return self.pending and bool(self.decision)

    @property
    def blocks(self) -> bool:
        """Whether its session waits for it."""
        return self.pending and self.kind in REQUESTS

    @property
    def under_review(self) -> bool:
        return self.pending and self.kind in REVIEWED and not self.awaits_answer

    @property
    def actions(self) -> list[str]:
        if not self.pending or self.claimed:
            return []
        if self.kind == "question":
            return ["answer", "dismiss"]
        if self.kind == "alert":
            return [*self.detail["cures"], "dismiss"]
        if self.kind == "ask":
            return ["answer", "dismiss"] if self.awaits_answer else ["allow", "always", "answer", "deny"]
        if self.kind != "permission":
            return ["allow", "always", "deny"]
        allowing = ["allow", "always"] if self.detail.get("always") else ["allow"]
        allowing += ["allow_call", "allow_edits"] if self.detail.get("inside") else ["allow_call"]
        return [*(allowing if self.ready else []), "deny", "deny_and_stop"]

    @property
    def questions(self) -> list[Question]:
        return [Question.model_validate(question) for question in self.detail.get("questions", ())]

    @property
    def answer(self) -> str:
        return answer_text(self.decision)

    @property
    def outcome(self) -> str:
        """What became of it, as a sentence."""
        if self.pending:
            return f"{self.decision['by']} is deciding this already." if self.claimed else "Pending."
        by = f" by {self.decided_by}" if self.decided_by else ""
        why = f": {self.reason.rstrip('.')}" if self.reason else ""
        reach = reach_text(self.decision, self.detail.get("always"), self.decided_by)
        return f"{self.state.capitalize()}{by}{reach and f', {reach}'}{why}."
