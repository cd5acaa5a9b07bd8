from typing import Any

from django.db import migrations, models
from django.db.models import Count, F

from inbox.migrations._operations import AddColumn

REVIEWED = ("ask", "message", "spawn")


def count_reviews(apps: Any, schema_editor: Any) -> None:
    sessions = apps.get_model("inbox", "Session").objects
    items = apps.get_model("inbox", "InboxItem").objects.filter(state="pending", kind__in=REVIEWED, parked=False)
    for session_id, count in list(items.values_list("session_id").annotate(Count("id"))):
        sessions.filter(id=session_id).update(reviews=count)
    # These counted as working in the sums of their ancestors, and now count as waiting.
    blocked = sessions.filter(reviews__gt=0, requests=0, unreachable_since=0, run__in=("working", "retrying"))
    for path in list(blocked.values_list("path", flat=True)):
        ancestors = sessions.filter(id__in=path.split("/")[:-1])
        ancestors.update(below_working=F("below_working") - 1, below_waiting=F("below_waiting") + 1)


def summarise_edits(apps: Any, schema_editor: Any) -> None:
    items = apps.get_model("inbox", "InboxItem").objects
    for item in list(items.filter(kind__in=REVIEWED, detail__has_key="edited")):
        wording = item.detail["edited"]
        summary = f"{item.detail['title']}: {wording}" if item.kind == "spawn" else wording
        items.filter(id=item.id).update(summary=summary)


class Migration(migrations.Migration):
    step = "Counting what waits for review"

    dependencies = [
        ("inbox", "0006_server_kind_and_username"),
    ]

    operations = [
        AddColumn(
            model_name="session",
            name="reviews",
            field=models.IntegerField(default=0),
        ),
        migrations.RunPython(count_reviews),
        migrations.RunPython(summarise_edits),
    ]
