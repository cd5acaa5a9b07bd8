from collections import Counter
from typing import Any

from django.db import migrations, models
from django.db.models import F, Q

from inbox.migrations._operations import AddColumn

YOUR_TURN = Q(path="", active=False, archived=False, archived_here=False, ended_at__gt=F("opened_at"))


def count_busy_children(apps: Any, schema_editor: Any) -> None:
    sessions = apps.get_model("inbox", "Session").objects
    is_held_up = Q(requests__gt=0) | Q(reviews__gt=0, run__in=("working", "retrying"))
    busy = sessions.filter(active=True, below_waiting=0).exclude(is_held_up, unreachable_since=0)
    for parent_id, count in Counter(busy.values_list("parent_id", flat=True)).items():
        sessions.filter(id=parent_id).update(busy_children=count)


class Migration(migrations.Migration):
    dependencies = [("inbox", "0022_steering")]

    operations = [
        AddColumn("session", "busy_children", models.IntegerField(default=0)),
        AddColumn("session", "checklist_done", models.IntegerField(default=0)),
        AddColumn("session", "checklist_total", models.IntegerField(default=0)),
        AddColumn("session", "checklist_order", models.BigIntegerField(default=0)),
        migrations.AddIndex(
            "session", models.Index(fields=["path"], condition=Q(path="", active=True), name="session_active_roots")
        ),
        migrations.AddIndex(
            "session", models.Index(fields=["path", "tree_updated_at"], condition=YOUR_TURN, name="session_your_turn")
        ),
        migrations.RunPython(count_busy_children, migrations.RunPython.noop),
    ]
