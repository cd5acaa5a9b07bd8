from typing import TypeVar

from django.db import models
from django.db.models import Q

from inbox import clock
from inbox.events import Question
from inbox.items import KINDS, Action, Content, Decision, Permission, Questions, Request, Review, State

C = TypeVar("C", bound=Content)
DECIDED = Q(decided_at__gt=0)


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
    # Read and written through `content`.
    detail = models.JSONField(default=dict)
    # False until the whole input of a permission's call is known.
    ready = models.BooleanField(default=True)
    # An ask that has been let through. It waits on its target, though a person may still answer it.
    awaits_answer = models.BooleanField(default=False)
    # Equal for permissions with the same tool, whole input and directory.
    fingerprint = models.TextField(default="")
    created_revision = models.BigIntegerField(default=0)
    created_at = models.BigIntegerField(default=clock.now)
    stamp = models.BigIntegerField(default=0)

    # Stored when it is claimed, before it is sent: {"action", "text", "answers", "by"}.
    decision = models.JSONField(default=dict)
    # When the outbox takes over a decision that was stored but not confirmed as sent.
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
            models.Index(fields=["fingerprint"], condition=Q(state="pending"), name="item_fingerprint"),
            models.Index(fields=["session"], condition=Q(state="pending"), name="item_pending"),
            models.Index(fields=["decided_at", "kind", "decided_by"], name="item_history"),
            # History's filters. Each index holds the others too, so whichever is chosen reads only the rows it shows.
            models.Index(fields=["project", "decided_at", "state", "kind", "decided_by"], name="item_project"),
            models.Index(
                fields=["state", "decided_at", "kind", "project", "decided_by"], condition=DECIDED, name="item_outcome"
            ),
        ]

    # The `detail` that `content` last parsed, and the result.
    _parsed: tuple[dict, Content] | None = None

    @property
    def content_class(self) -> type[Content]:
        return KINDS[self.kind]

    @property
    def content(self) -> Content:
        """`detail`, as the class of this item's kind. After changing it, assign it again to have it stored."""
        if self._parsed is None or self._parsed[0] is not self.detail:
            self._parsed = (self.detail, self.content_class.model_validate(self.detail))
        return self._parsed[1]

    @content.setter
    def content(self, content: Content) -> None:
        self.kind = content.kind
        self.detail = content.as_detail()
        self._parsed = (self.detail, content)

    def is_a(self, kind: type[Content]) -> bool:
        # `issubclass` is several times slower on a pydantic model, and ingest asks this of every item.
        return kind in KINDS[self.kind].__mro__

    def content_as(self, kind: type[C]) -> C:
        """The content of an item that is known to be of this kind."""
        content = self.content
        assert isinstance(content, kind)
        return content

    def content_if(self, kind: type[C]) -> C | None:
        """None if the item is of another kind, in which case nothing is parsed."""
        return self.content_as(kind) if self.is_a(kind) else None

    @property
    def parsed_decision(self) -> Decision | None:
        return Decision.model_validate(self.decision) if self.decision else None

    @parsed_decision.setter
    def parsed_decision(self, decision: Decision | None) -> None:
        self.decision = decision.model_dump(exclude_defaults=True) if decision else {}

    @property
    def pending(self) -> bool:
        return self.state == State.PENDING

    @property
    def claimed(self) -> bool:
        """Whether it has a decision that its source has yet to take."""
        return self.pending and bool(self.decision)

    @property
    def blocks(self) -> bool:
        """Whether its session waits for it."""
        return self.pending and self.is_a(Request)

    @property
    def answer_where(self) -> str:
        """Empty unless it is a request that cannot be answered here."""
        return self.detail.get("answer_where", "")

    @property
    def under_review(self) -> bool:
        return self.pending and self.is_a(Review) and not self.awaits_answer

    @property
    def actions(self) -> list[Action]:
        """What a person can do with it now. Reads `server`, so load that first for a list of items."""
        if not self.pending or self.claimed or self.answer_where:
            return []
        return [action for action in self.content.open_actions(self) if self.server.can_carry_out(action)]

    @property
    def decline_action(self) -> Action:
        """The action that declines this item: Deny or Dismiss."""
        return Action.DISMISS if self.awaits_answer else self.content_class.decline_action

    @property
    def questions(self) -> list[Question]:
        form = self.content_if(Questions)
        return form.questions if form else []

    @property
    def review(self) -> Review | None:
        return self.content_if(Review)

    @property
    def answer(self) -> str:
        decision = self.parsed_decision
        return decision.answer_text if decision else ""

    @property
    def outcome(self) -> str:
        """What became of it, as a sentence."""
        decision = self.parsed_decision
        if self.pending:
            return f"{decision.by} is deciding this already." if decision else "Pending."
        sentence = self.state.capitalize()
        # A decision that expired on its way has no `decided_by`, and did nothing.
        if self.decided_by:
            sentence += f" by {self.decided_by}"
            if decision and (side_effect := self._side_effect_text(decision)):
                sentence += f", {side_effect}"
        if self.reason:
            sentence += f": {self.reason.rstrip('.')}"
        return f"{sentence}."

    def _side_effect_text(self, decision: Decision) -> str:
        permission = self.content_if(Permission) if decision.action == Action.ALWAYS else None
        return decision.side_effect_text(permission.always if permission else None)
