from typing import Any

from django.db import migrations, models

from inbox.models.project import project_names


def name_projects(apps: Any, schema_editor: Any) -> None:
    sessions = apps.get_model("inbox", "Session").objects
    names = project_names(apps.get_model("inbox", "Project").objects.values_list("path", flat=True))
    for path in set(sessions.values_list("project", flat=True)):
        sessions.filter(project=path).update(project_name=names.get(path) or project_names([path])[path])


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0003_expire_sign_ins"),
    ]

    operations = [
        migrations.AddField(
            model_name="session",
            name="project_name",
            field=models.TextField(default="No project"),
        ),
        migrations.AddField(
            model_name="session",
            name="transcript_wanted",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(name_projects, migrations.RunPython.noop),
    ]
