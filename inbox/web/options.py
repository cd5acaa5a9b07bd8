"""The options of a `<select>`, each as its value and its label."""

from collections.abc import Iterable

from inbox.models import Server
from inbox.models.project import project_names
from inbox.web.labels import STATES


def for_values(values: Iterable[str]) -> list[tuple[str, str]]:
    return [(value, STATES.get(value, value)) for value in values]


def for_projects(projects: list[str]) -> list[tuple[str, str]]:
    names = project_names(projects)
    return [(project, names[project]) for project in projects]


def for_servers(servers: Iterable[Server]) -> list[tuple[int, str]]:
    return [(server.id, server.name) for server in servers]
