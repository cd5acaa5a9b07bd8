from django.db import models

from inbox.models.amounts import Amounts


class AmountFields(models.Model):
    """`Amounts`, as columns that the database can add up."""

    input = models.BigIntegerField(default=0)
    output = models.BigIntegerField(default=0)
    cache_read = models.BigIntegerField(default=0)
    cache_write = models.BigIntegerField(default=0)
    cost = models.FloatField(default=0)
    estimate = models.FloatField(default=0)
    unpriced_tokens = models.BigIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def amounts(self) -> Amounts:
        return Amounts._make(getattr(self, name) for name in Amounts._fields).rounded()
