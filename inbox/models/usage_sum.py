from django.db import models

from inbox.models.amount_fields import AmountFields

# Every time zone's midnight falls on a quarter of an hour, so any reader's day is a few whole spans.
QUARTER_HOUR = 15 * 60 * 1000
SPANS = (96 * QUARTER_HOUR, 4 * QUARTER_HOUR, QUARTER_HOUR)
DIMENSIONS = ("project", "model", "source")
# The dimension, with one empty key, that covers the whole site.
OVERALL = "overall"


class UsageSum(AmountFields):
    """The sum of the ledger's lines for one project, model or source, over one day, hour or quarter hour of UTC."""

    dimension = models.TextField()
    span = models.IntegerField()
    start = models.BigIntegerField()
    key = models.TextField()
    revision = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dimension", "span", "start", "key"], name="one_sum")]
