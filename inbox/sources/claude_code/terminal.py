"""Our side of `register.js`: gives orders to the mod in one Claude Code process, and marks its sessions as stopped."""

from contextlib import suppress
from uuid import uuid4

from inbox import clock
from inbox.lib import files, pipes
from inbox.sources.claude_code.folder import Folder, Json, read_object

# The outbox repeats a stop every few seconds while its session runs, so a mark that is older has been lifted.
STOP_LASTS = 8 * clock.SECOND


class Terminal:
    def __init__(self, folder: Folder, pid: int) -> None:
        self.path = folder.terminals / str(pid)
        self.stops = self.path / "stops"

    def has_mod(self) -> bool:
        return pipes.ring(self.path / "bell")

    def order(self, name: str, order: Json) -> None:
        """An order that has been given under this name before is not given again."""
        if not self.has_given(name):
            # If that fails, as it does once the plugin is removed, the order is simply never taken.
            with suppress(OSError):
                files.publish(self.path / "orders" / name, order, scratch=self.path / f"{name}.partial")
        pipes.ring(self.path / "bell", "order")

    def abort(self) -> str:
        """Ends the root's run. Returns the order's name, as `stop_task` does."""
        name = f"stop-{uuid4()}"
        self.order(name, {"abort": True})
        return name

    def stop_task(self, id: str) -> str:
        """Ends a subagent's run, or a background command."""
        name = f"stop-{uuid4()}"
        self.order(name, {"call": {"tool": "TaskStop", "task_id": id}})
        return name

    def has_given(self, name: str) -> bool:
        return (self.path / "orders" / name).exists() or self.has_taken(name)

    def has_taken(self, name: str) -> bool:
        return (self.path / "taken" / name).exists()

    def withdraw(self, name: str) -> bool:
        return files.withdraw(self.path / "orders" / name)

    def result(self, name: str) -> Json | None:
        """Its `value` or its `error`, once the mod has carried it out."""
        return read_object(self.path / "results" / name) or None

    def started_calls(self) -> list[str]:
        """The latest calls of subagents that have begun to run."""
        return files.text_of(self.path / "started").split()

    def mark_stopped(self, session: str) -> None:
        """Tells the mirror, which may be in another process."""
        with suppress(OSError):
            self.stops.mkdir(exist_ok=True)
            (self.stops / session).write_text("stop")

    def stopped_at(self, session: str) -> int:
        marked_at = files.modified_at(self.stops / session)
        return marked_at if clock.now() < marked_at + STOP_LASTS else 0

    def lift_stop(self, session: str) -> None:
        """A root's id begins those of its subagents, whose stops are lifted with it."""
        for name in files.names_in(self.stops):
            if name.startswith(session):
                files.withdraw(self.stops / name)
