from django.db import models
from django.db.models import Q

from inbox.models.rule import Rule


class Tool(models.TextChoices):
    ASK = "ask"
    SEND = "send"
    SPAWN = "spawn"


class Effect(models.TextChoices):
    ALLOW = "allow"
    REVIEW = "review"
    DENY = "deny"


GOVERNED = tuple(Tool.values)
POLICIES = tuple(Effect.values)


class Policy(Rule):
    """What happens when an agent of one project calls one of our tools."""

    kind = "policy"

    project = models.TextField()
    tool = models.TextField(choices=Tool)
    effect = models.TextField(choices=Effect)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "tool"], name="policy_once"),
            models.CheckConstraint(condition=Q(tool__in=GOVERNED, effect__in=POLICIES), name="policy_known"),
        ]
