from django.db import models

from inbox.models.amounts import NOTHING, Amounts, known_estimate


class UsageFields(models.Model):
    """Tokens, estimates and context. `projection/usage.py` sets them."""

    # `Amounts`, by name: "reported" is the highest total of tokens that its source gave, "copied" what a fork's copied
    # steps hold, "steps" what its own steps hold, and "rest" what only its total accounts for. "taken" is what
    # steps have taken from the rest since it last grew.
    tallies = models.JSONField(default=dict)
    # These repeat figures from `tallies`, for the sums of its tree.
    counted_cost = models.FloatField(default=0)
    estimate = models.FloatField(default=0)
    unpriced_tokens = models.BigIntegerField(default=0)

    # Sums over the descendants, and over each branch below that has ended.
    below_estimate = models.FloatField(default=0)
    below_unpriced_tokens = models.BigIntegerField(default=0)
    done_estimate = models.FloatField(default=0)
    done_unpriced_tokens = models.BigIntegerField(default=0)

    # When the last step that was counted ended, by its source's clock.
    counted_until = models.BigIntegerField(default=0)
    # `counted_until` when its transcript was last removed. A step from before then is counted already.
    removed_until = models.BigIntegerField(default=0)

    # The tokens of its latest reply, prompt included, and that step's order.
    context_tokens = models.BigIntegerField(null=True)
    context_order = models.BigIntegerField(default=0)
    context_limit = models.BigIntegerField(null=True)

    class Meta:
        abstract = True

    def tally(self, name: str) -> Amounts:
        stored = self.tallies.get(name)
        return Amounts(*stored) if stored else NOTHING

    @property
    def tokens(self) -> Amounts:
        return self.tally("steps").plus(self.tally("rest"))

    @property
    def tree_estimate(self) -> float:
        return round(self.estimate + self.below_estimate, 9)

    @property
    def tree_unpriced_tokens(self) -> int:
        return self.unpriced_tokens + self.below_unpriced_tokens

    @property
    def estimated_cost(self) -> float | None:
        return known_estimate(self.estimate, self.unpriced_tokens)

    @property
    def tree_estimated_cost(self) -> float | None:
        return known_estimate(self.tree_estimate, self.tree_unpriced_tokens)
