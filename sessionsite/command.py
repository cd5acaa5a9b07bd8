"""The `sessionsite` command: Django's own, with `serve` as the default."""

import gc
import os
import sys
from importlib import import_module
from importlib.metadata import version

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

USAGE = """usage: sessionsite [command] [options]

  serve       serve the site and follow your agents (the default)
  demo        the same with simulated agents and throw-away data
  connect     let an agent's sessions be answered from here, as in `connect claude`
  disconnect  undo that
  link        print a new sign-in link
  token       print a new API token
  tools       give the agents their tools (on), or take them away (off)
  user        add a person, or change their role or password
  doctor      check each part, and say how to fix what is wrong
  backup      copy the database to a file
  restore     put a backup back
  prune       remove old transcripts

`sessionsite <command> --help` lists a command's options, and `sessionsite help --commands` adds Django's commands."""


def main() -> None:
    # Start-up makes almost no garbage, yet by default the collector takes a sixth of its time.
    gc.set_threshold(50_000)
    arguments = sys.argv[1:]
    if arguments in (["-h"], ["--help"], ["help"]):
        print(USAGE)
        return
    if "--version" in arguments or arguments == ["version"]:
        print(version("sessionsite"))
        return
    if not arguments or arguments[0].startswith("-"):
        arguments.insert(0, "serve")
    if arguments[0] == "test":
        sys.path.insert(0, os.getcwd())  # as manage.py would, so that a test module can be named
    # Not setdefault: a developer's shell often names another project's settings.
    module = "sessionsite.throw_away" if arguments[0] in ("demo", "test") else "sessionsite.settings"
    os.environ["DJANGO_SETTINGS_MODULE"] = module
    try:
        import_module(module)  # Django would bury a bad setting under a traceback.
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    execute_from_command_line(["sessionsite", *arguments])
