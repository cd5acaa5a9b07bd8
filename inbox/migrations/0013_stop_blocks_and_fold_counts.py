from collections import Counter, defaultdict
from typing import Any

from django.db import migrations, models

from inbox.migrations._operations import AddColumn


def count_whole_branches(apps: Any, schema_editor: Any) -> None:
    """A fold counted only its parent's own children. Now it counts every session in their branches."""
    sessions = apps.get_model("inbox", "Session").objects
    ended = sessions.filter(active=False, deleted=False).exclude(parent_id="")
    active = set(sessions.filter(active=True).values_list("id", flat=True))
    runs_below: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for path, run in ended.values_list("path", "run").iterator():
        for ancestor in reversed(path.split("/")[:-1]):
            runs_below[ancestor][run] += 1
            if ancestor in active:
                break
    with schema_editor.connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE inbox_session SET done_count = %s, done_failed = %s, done_stopped = %s WHERE id = %s",
            [(runs.total(), runs["failed"], runs["stopped"], id) for id, runs in runs_below.items()],
        )


class Migration(migrations.Migration):
    step = "Counting finished subagents"

    dependencies = [
        ("inbox", "0012_undo_and_call_times"),
    ]

    operations = [
        AddColumn(
            model_name="session",
            name="done_stopped",
            field=models.IntegerField(default=0),
        ),
        AddColumn(
            model_name="session",
            name="tools_blocked_at",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="session",
            index=models.Index(
                condition=models.Q(("tools_blocked_at__gt", 0)), fields=["tools_blocked_at"], name="session_blocked"
            ),
        ),
        migrations.RunPython(count_whole_branches, migrations.RunPython.noop),
    ]
