from django.db import models

from inbox.models.amount_fields import AmountFields


class LedgerLine(AmountFields):
    """What one session spent on one model in one quarter of an hour. It outlives the session's transcript."""

    session_id = models.TextField()
    # False for what only the session's total accounts for.
    from_steps = models.BooleanField()
    start = models.BigIntegerField()
    model = models.TextField()
    # Copied from the session.
    root_id = models.TextField()
    project = models.TextField()
    source = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session_id", "from_steps", "start", "model"], name="one_line")]
        indexes = [
            models.Index(fields=["start"], name="ledger_by_time"),
            models.Index(fields=["project", "start"], name="ledger_by_project"),
            models.Index(fields=["model", "start"], name="ledger_by_model"),
            models.Index(fields=["source", "start"], name="ledger_by_source"),
            models.Index(fields=["root_id"], name="ledger_by_tree"),
        ]
