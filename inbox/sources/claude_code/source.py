"""One Claude Code folder. Only `run` keeps anything in memory, so any worker can send a reply, a message or a stop."""

import asyncio
from collections.abc import Iterator, Sequence
from pathlib import Path

from inbox import clock
from inbox.events import AnyEvent, StampedEvent
from inbox.sources.capabilities import (
    Always,
    AlwaysReach,
    BackgroundCommands,
    Messages,
    Reopening,
    Snapshot,
    Snapshots,
    Stopping,
    Transcripts,
    WaysBack,
)
from inbox.sources.claude_code import history, long_outputs, plugin, replies, steering
from inbox.sources.claude_code.folder import Folder, root_of
from inbox.sources.claude_code.mirror import Mirror
from inbox.sources.claude_code.processes import Registry
from inbox.sources.interface import ConnectedSource, Decision, Gone, Ref, Sink, SourceError, Unreachable


class ClaudeCode(ConnectedSource, Snapshots, Transcripts, Messages, Stopping, BackgroundCommands, Always, Reopening):
    name = "Claude Code"
    unlisted_rules_note = "Type /permissions in Claude Code to see or remove what Always has allowed."
    transcripts_only_grow = True
    permissions_end_with_run = False

    def __init__(self, path: Path) -> None:
        self.files = Folder(path)
        self.mirror: Mirror | None = None

    def how_to_continue(self, child_id: str) -> str:
        return f'call SendMessage with to set to "{child_id.partition(":")[2]}"'

    async def run(self, sink: Sink) -> None:
        # Few sites need it, and it starts threads.
        from inbox.sources.claude_code.watching import Watcher

        folder = self.files
        watcher = Watcher(folder.path, [folder.projects, folder.registry, folder.exchange])
        self.mirror = mirror = Mirror(folder, sink.is_watched)

        def look(paths: set[Path]) -> list[StampedEvent]:
            watcher.renew(paths)
            if folder.projects in paths:
                paths |= {file.path for file in folder.all_sessions()}
            return mirror.look(paths)

        try:
            await asyncio.to_thread(plugin.update, folder.path)
            await asyncio.to_thread(watcher.start)
            await sink.put(await asyncio.to_thread(mirror.look, ()))
            sink.opened()
            while folder.path.is_dir():
                if events := await asyncio.to_thread(look, await watcher.take(mirror.pause_seconds())):
                    await sink.put(events)
        except OSError as error:
            raise Unreachable(f"Cannot watch {folder.path}: {error.strerror or error}.") from None
        finally:
            watcher.stop()
            mirror.leave()
        raise Unreachable(f"The folder {folder.path} has gone.")

    def live(self, watched: Sequence[Ref], waiting: Sequence[Ref]) -> Snapshot:
        if self.mirror is None:
            raise SourceError("Claude Code's folder is not being read.")
        stamp = clock.stamp()
        living = {process.session for process in Registry(self.files).read()}
        ended = [session.id for session in watched if root_of(session.id) not in living]
        events: list[AnyEvent] = [event for id in ended for event in history.ending_of(self.files, id)]
        return Snapshot(stamp, [*events, *self.mirror.pending()], set(), [])

    def sessions(self) -> Iterator[list[StampedEvent]]:
        return history.listing(self.files)

    def exists(self, session: Ref) -> bool:
        """Claude Code removes old transcripts by itself, and we keep what we have of them."""
        return True

    def is_pending(self, session: Ref, request: str) -> bool:
        is_listed = self.mirror is not None and any(event.id == request for event in self.mirror.pending())
        return is_listed or replies.hook_of(self.files, request).is_waiting()

    def transcript(self, session: Ref) -> Iterator[list[StampedEvent]]:
        if file := self.files.file_of(session.id):
            yield from history.pages(self.files, file)

    def entry_text(self, session: Ref, key: str) -> str:
        file = self.files.file_of(session.id)
        text = history.whole_text(file, key) if file else None
        if text is None:
            raise Gone("Claude Code no longer has it.")
        root = self.files.root_file(session.id)
        return long_outputs.completed(text, root) if root else text

    def reply(self, session: Ref, decision: Decision) -> None:
        replies.send(self.files, decision)

    def always_reach(self, project_name: str, directory: str) -> AlwaysReach:
        return AlwaysReach("", "That holds for the whole tree, subagents included. These are Claude Code's own rules.")

    def deliver(self, session: Ref, id: str, text: str, *, from_person: bool, wake: bool) -> None:
        steering.deliver(steering.terminal_of(self.files, session.id), session.id, id, text, from_person)

    def wake(self, session: Ref, id: str, text: str, *, from_person: bool) -> None:
        """Every delivery wakes. So this does something only in a terminal that has not had the message."""
        self.deliver(session, id, text, from_person=from_person, wake=True)

    def interrupt(self, session: Ref) -> None:
        steering.interrupt(steering.terminal_of(self.files, session.id), session.id)

    def sessions_with_commands(self, directory: str) -> set[str]:
        """Also those that are at work, whose command an interrupt would move to the background."""
        processes = Registry(self.files).read()
        root_ids = {process.session for process in processes if process.cwd == directory and process.status != "idle"}
        roots = filter(None, map(self.files.root_file, root_ids))
        return root_ids | {file.id for root in roots for file in self.files.subagent_files(root)}

    def end_commands(self, session: Ref) -> None:
        steering.terminal_of(self.files, session.id).mark_stopped(session.id)

    def ways_back(self, session: Ref, *, is_service: bool) -> WaysBack:
        command = ["claude", "--resume", root_of(session.id)]
        if self.files.path != (Path.home() / ".claude").resolve():
            command = ["env", f"CLAUDE_CONFIG_DIR={self.files.path}", *command]
        return WaysBack("", command, directory=session.directory)
