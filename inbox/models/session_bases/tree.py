from django.db import models


class TreeFields(models.Model):
    """What the store derives from a session and its descendants, so that drawing a tree reads only the rows shown."""

    # This session or a descendant is running or waiting.
    active = models.BooleanField(default=False)
    tree_updated_at = models.BigIntegerField(default=0)

    # Sums over the descendants.
    below_cost = models.FloatField(default=0)
    below_waiting = models.IntegerField(default=0)
    below_working = models.IntegerField(default=0)
    below_active = models.IntegerField(default=0)
    # How many of its own children are active with nobody waiting in their branch. The overview may fold those away.
    busy_children = models.IntegerField(default=0)

    # Sums over the sessions of each branch below this one that has ended.
    done_count = models.IntegerField(default=0)
    done_failed = models.IntegerField(default=0)
    done_stopped = models.IntegerField(default=0)
    done_cost = models.FloatField(default=0)

    # On a root: when its tree ended, until a notification has announced that.
    finished_at = models.BigIntegerField(default=0)
    # On a root: the revision of that announcement.
    finish_announced = models.BigIntegerField(default=0)
    # The last revision that may have changed which finished trees the overview lists.
    listing_revision = models.BigIntegerField(default=0)

    class Meta:
        abstract = True
