from collections import Counter
from collections.abc import Iterable

from django.db import models

NO_PROJECT = "No project"


class Project(models.Model):
    """A folder in which a server has had a session. Kept so that listing projects never reads the sessions."""

    path = models.TextField()
    server = models.ForeignKey("Server", models.PROTECT, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["path", "server"], name="project_once")]


def project_names(paths: Iterable[str]) -> dict[str, str]:
    """Names each project after its folder, adding parent folders until no other project has that name."""
    unnamed = {path: path.replace("\\", "/").rstrip("/").split("/") for path in paths}
    names = {}
    depth = 1
    while unnamed:
        endings = {path: "/".join(folders[-depth:]) for path, folders in unnamed.items()}
        uses = Counter(endings.values())
        for path, ending in endings.items():
            if uses[ending] == 1 or depth > len(unnamed[path]):
                names[path] = (ending if uses[ending] == 1 else "") or path or NO_PROJECT
                del unnamed[path]
        depth += 1
    return names
