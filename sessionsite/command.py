"""The `sessionsite` command: Django's own, with `serve` as the default."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    # Not setdefault: a developer's shell often names another project's settings.
    os.environ["DJANGO_SETTINGS_MODULE"] = "sessionsite.settings"
    words = sys.argv[1:]
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help", "--version")):
        words.insert(0, "serve")
    try:
        from sessionsite import settings  # noqa: F401  Django would bury a bad setting under a traceback.
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    execute_from_command_line(["sessionsite", *words])
