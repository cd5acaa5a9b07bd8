from collections import Counter
from collections.abc import Iterable
from typing import Any

from django.db import migrations, models

from inbox.migrations._operations import AddColumn


def project_names(paths: Iterable[str]) -> dict[str, str]:
    """A copy of `inbox.models.project.project_names`, which is free to change."""
    unnamed = {path: path.replace("\\", "/").rstrip("/").split("/") for path in paths}
    names = {}
    depth = 1
    while unnamed:
        endings = {path: "/".join(folders[-depth:]) for path, folders in unnamed.items()}
        uses = Counter(endings.values())
        for path, ending in endings.items():
            if uses[ending] == 1 or depth > len(unnamed[path]):
                names[path] = (ending if uses[ending] == 1 else "") or path or "No project"
                del unnamed[path]
        depth += 1
    return names


def name_projects(apps: Any, schema_editor: Any) -> None:
    sessions = apps.get_model("inbox", "Session").objects
    names = project_names(apps.get_model("inbox", "Project").objects.values_list("path", flat=True))
    for path in set(sessions.values_list("project", flat=True)):
        sessions.filter(project=path).update(project_name=names.get(path) or project_names([path])[path])


class Migration(migrations.Migration):
    step = "Naming projects"

    dependencies = [
        ("inbox", "0003_expire_sign_ins"),
    ]

    operations = [
        AddColumn(
            model_name="session",
            name="project_name",
            field=models.TextField(default="No project"),
        ),
        AddColumn(
            model_name="session",
            name="transcript_wanted",
            field=models.BooleanField(default=False),
        ),
        migrations.RunPython(name_projects, migrations.RunPython.noop),
    ]
