"""The projects in which there have been sessions."""

from inbox.models import Project
from inbox.models.session import project_name


def paths() -> list[str]:
    """Every project's folder, in the order of their names."""
    found = set(Project.objects.values_list("path", flat=True))
    return sorted(found, key=lambda path: (project_name(path).casefold(), path))
