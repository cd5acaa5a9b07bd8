"""Writes and removes the plugin. Claude Code loads one from its `skills` folder with no change to its settings."""

import json
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

from inbox.lib import files
from inbox.sources.claude_code.folder import Folder
from inbox.sources.interface import Rejected

SCRIPTS = Path(__file__).with_name("plugin_files")
MANIFEST_FILE = ".claude-plugin/plugin.json"
MANIFEST = {
    "name": "sessionsite",
    "version": "1.0.0",
    "description": "Written by Sessionsite. `sessionsite disconnect claude` removes it.",
}
# How many seconds Claude Code lets each hook take. A running session keeps its hooks after the plugin is removed, and
# would then print an error for one that runs at each tool call. So we have none of those.
HOOKS = {"PermissionRequest": 86400, "Elicitation": 86400, "ElicitationResult": 10}
COMMAND = 'exec sh "${CLAUDE_PLUGIN_ROOT}/hooks/ask.sh" %s'
# Records that the `skills` folder is of our making.
MADE_SKILLS = "made-skills"


@cache
def contents() -> dict[str, str]:
    hooks = {
        event: [{"hooks": [{"type": "command", "command": COMMAND % event, "timeout": seconds}]}]
        for event, seconds in HOOKS.items()
    }
    return {f"hooks/{file.name}": file.read_text(encoding="utf-8") for file in SCRIPTS.iterdir()} | {
        "hooks/hooks.json": json.dumps({"hooks": hooks, "modules": ["./register.js"]}, indent=2),
        # Last, since this makes Claude Code load the rest.
        MANIFEST_FILE: json.dumps(MANIFEST, indent=2),
    }


def is_ours(path: Path) -> bool:
    return "Written by Sessionsite" in files.text_of(Folder(path).plugin / MANIFEST_FILE)


def connected_at(folder: Path) -> int:
    return files.modified_at(Folder(folder).plugin / MANIFEST_FILE)


def is_connected(folder: Path) -> bool:
    return Folder(folder).requests.is_dir() and is_ours(folder)


def effect(folder: Path) -> str:
    own = Folder(folder)
    return (
        "A plugin lets you answer, write to and stop sessions from here. It changes no setting, and adds only"
        f" `{own.plugin.relative_to(folder)}/` and `{own.exchange.name}/` to this folder."
        " New sessions load it by themselves; in one that is running, type `/reload-plugins`."
    )


def connect(folder: Path) -> None:
    own = Folder(folder)
    if os.name != "posix":
        raise Rejected("The plugin needs named pipes, which Windows lacks. Sessions can still be read.")
    if not own.exchange.exists() and own.plugin.exists() and not is_ours(folder):
        raise Rejected(f"{own.plugin} holds something that Sessionsite did not write; move it away first.")
    try:
        own.exchange.mkdir(0o700, exist_ok=True)
        for part in (own.sites, own.terminals, own.requests):
            part.mkdir(exist_ok=True)
        if not own.plugin.parent.exists():
            (own.exchange / MADE_SKILLS).touch()
        for name, text in contents().items():
            if files.text_of(file := own.plugin / name) != text:
                file.parent.mkdir(parents=True, exist_ok=True)
                # A hook that is running goes on reading the old file.
                files.withdraw(file)
                file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise Rejected(f"Cannot write {error.filename}: {error.strerror}.") from None


def update(folder: Path) -> None:
    """Brings a plugin that an earlier version wrote up to date."""
    if is_ours(folder):
        connect(folder)


def disconnect(folder: Path) -> None:
    own = Folder(folder)
    made_skills = (own.exchange / MADE_SKILLS).exists()
    try:
        if is_ours(folder):
            shutil.rmtree(own.plugin)
        if own.requests.is_dir():
            # Moved first, so that no hook can add a file while it is being removed.
            shutil.rmtree(own.exchange.rename(own.exchange.with_name(f".sessionsite-{os.getpid()}")))
    except OSError as error:
        raise Rejected(f"Cannot remove {error.filename}: {error.strerror}.") from None
    # Claude Code makes a data folder for each plugin that it runs. Only an empty folder can be removed this way.
    data = folder / "plugins" / "data"
    for empty in (data / "sessionsite-skills-dir", data, data.parent, *([own.plugin.parent] if made_skills else [])):
        with suppress(OSError):
            empty.rmdir()
