from django.db import models
from django.db.models import Q

from inbox import clock


class NotificationAddress(models.Model):
    """Somewhere that notifications are sent, through Apprise."""

    # The URL is a credential. Pages, logs and errors use the name.
    url = models.TextField()
    name = models.TextField(unique=True)
    service = models.TextField()
    with_commands = models.BooleanField(default=False)
    # When the last notification failed, or 0 if it was accepted.
    failed_at = models.BigIntegerField(default=0)
    created_by = models.TextField(default="")
    created_at = models.BigIntegerField(default=clock.now)


class Notification(models.Model):
    """Tells one address that an item waits, or that a tree has ended. The row is kept while that is true."""

    address = models.ForeignKey(NotificationAddress, models.CASCADE, related_name="notifications", db_index=False)
    item = models.ForeignKey("InboxItem", models.DO_NOTHING, null=True, related_name="+", db_constraint=False)
    tree = models.ForeignKey("Session", models.DO_NOTHING, null=True, related_name="+", db_constraint=False)
    # When to send it next. Null once there is nothing more to do.
    due_at = models.BigIntegerField(null=True)
    failures = models.IntegerField(default=0)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["address", "item"], name="notification_once_for_an_item"),
            models.CheckConstraint(
                condition=Q(item__isnull=False, tree__isnull=True) | Q(item__isnull=True, tree__isnull=False),
                name="notification_of_an_item_or_a_tree",
            ),
        ]
