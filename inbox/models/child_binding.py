from django.db import models


class ChildBinding(models.Model):
    """Says which child session a parent's call delegates to.

    It is stored as soon as a source names the child, which may be before the child has a row. It never changes,
    and is deleted with its call. A fork copies its original's calls, so a binding is shown only if the child's
    `parent_id` is this parent. A child that is continued has a binding for each call.
    """

    # By `ref`, since a batch writes a new call and its binding together, before the call has an id.
    call = models.OneToOneField(
        "Entry", models.DO_NOTHING, to_field="ref", primary_key=True, related_name="binding", db_constraint=False
    )
    parent = models.ForeignKey("Session", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    child = models.ForeignKey("Session", models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)

    class Meta:
        indexes = [models.Index(fields=["parent", "child"], name="binding_children")]
