from typing import Any

from django.db import migrations, models


def set_kinds(apps: Any, schema_editor: Any) -> None:
    """From the version, until each server next answers."""
    answered = apps.get_model("inbox", "Server").objects.exclude(version="")
    answered.update(kind="opencode2")
    answered.filter(version__startswith="1.").update(kind="opencode1")
    apps.get_model("inbox", "Server").objects.filter(origin="agent").update(kind="push")


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0005_submission"),
    ]

    operations = [
        migrations.AddField(
            model_name="server",
            name="kind",
            field=models.TextField(default=""),
        ),
        migrations.AddField(
            model_name="server",
            name="username",
            field=models.TextField(default="opencode"),
        ),
        migrations.RunPython(set_kinds, migrations.RunPython.noop),
    ]
