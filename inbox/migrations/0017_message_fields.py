"""Gives a field to each fact that shared `subject`, `woken` or `delivered_at` with another."""

from typing import Any

from django.db import migrations, models
from django.db.models import F

from inbox.migrations._operations import AddColumn


def separate(apps: Any, schema_editor: Any) -> None:
    messages = apps.get_model("inbox", "Message").objects
    messages.filter(kind="answer").update(question=F("child_title"), child_title="")
    messages.filter(kind="result").update(outcome=F("child_title"), child_title="")
    messages.filter(kind="spawn", wake_attempted=True).update(caller_waits=True, wake_attempted=False)
    # Wake overwrote the time of delivery with 1.
    messages.filter(delivered_at=1).update(wake_requested=True, delivered_at=F("created_at"))
    # A refused delivery was given a time too.
    messages.filter(state="failed").update(delivered_at=0)


class Migration(migrations.Migration):
    dependencies = [("inbox", "0016_step_costs_and_resumes")]

    operations = [
        migrations.RenameField("message", "subject", "child_title"),
        migrations.RenameField("message", "woken", "wake_attempted"),
        AddColumn("message", "question", models.TextField(default="")),
        AddColumn("message", "outcome", models.TextField(default="")),
        AddColumn("message", "caller_waits", models.BooleanField(default=False)),
        AddColumn("message", "wake_requested", models.BooleanField(default=False)),
        migrations.RunPython(separate),
    ]
