"""Which Claude Code processes run, from the file that each keeps in the registry."""

from contextlib import suppress

import psutil
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from inbox import clock
from inbox.events import Id, Time
from inbox.lib import files
from inbox.sources.claude_code.folder import Folder, read_object


class Process(BaseModel):
    model_config = ConfigDict(frozen=True)

    pid: int = Field(gt=0, lt=2**31)
    session: Id = Field(alias="sessionId")
    cwd: str = ""
    version: str = ""
    entrypoint: str = ""
    started_at: int = Field(alias="startedAt")
    # "busy", "waiting", "idle", or "shell" while only a background command runs. Empty if it does not say.
    status: str = ""
    status_at: Time = Field(default=0, alias="statusUpdatedAt")
    waiting_for: str = Field(default="", alias="waitingFor")
    # When a person last typed a prompt. This is known before the prompt's line is written.
    prompted_at: Time = Field(default=0, alias="promptedAt")

    @property
    def is_at_rest(self) -> bool:
        return self.status in ("idle", "shell")

    @property
    def shows_request(self) -> bool:
        """A menu that the person has opened also counts as waiting."""
        return self.status == "waiting" and self.waiting_for != "dialog open"

    def is_alive(self) -> bool:
        """A killed process leaves its file behind, and its id may since have gone to another."""
        with suppress(psutil.Error):
            found = psutil.Process(self.pid)
            is_same = found.create_time() * clock.SECOND < self.started_at + clock.MINUTE
            return is_same and found.status() != psutil.STATUS_ZOMBIE
        return False


class Registry:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.by_file: dict[str, Process] = {}

    def read(self) -> list[Process]:
        """The living processes. For one whose file is half written, what it last said."""
        names = [name for name in files.names_in(self.folder.registry) if name.endswith(".json")]
        self.by_file = {name: self.by_file[name] for name in names if name in self.by_file}
        for name in names:
            with suppress(ValidationError):
                self.by_file[name] = Process.model_validate(read_object(self.folder.registry / name))
        return [process for process in self.by_file.values() if process.is_alive()]


def running(processes: list[Process], root_id: str) -> Process | None:
    """A session may be open in several terminals. The one at work counts, and else the one that was used last."""
    found = [process for process in processes if process.session == root_id]
    return max(found, key=lambda process: (not process.is_at_rest, process.status_at), default=None)
