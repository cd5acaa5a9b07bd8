"""Collects the paths that have changed in some folders, any of which may not exist yet."""

import asyncio
import os
from contextlib import suppress
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# Not the events of opening and closing, which our own reading would set off.
CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, top: Path, folders: list[Path]) -> None:
        """Watches each of `folders` at any depth. They lie directly in `top`."""
        self.top = top
        self.folders = folders
        self.loop = asyncio.get_running_loop()
        self.observer = Observer()
        self.watches: dict[Path, ObservedWatch] = {}
        # Where each folder really lies, since a watch does not follow a symbolic link.
        self.targets: dict[Path, Path] = {}
        self.paths: set[Path] = set()
        self.changed = asyncio.Event()

    def start(self) -> None:
        self.observer.start()
        self.observer.schedule(self, str(self.top), event_filter=CHANGES)
        self.renew(set(self.folders))

    def stop(self) -> None:
        self.observer.stop()

    def renew(self, paths: set[Path]) -> None:
        """Watches afresh each of the folders that is among these paths, since it has been made or removed."""
        for folder in paths.intersection(self.folders):
            if watch := self.watches.pop(folder, None):
                self.observer.unschedule(watch)
            with suppress(FileNotFoundError):
                if folder.is_dir():
                    target = folder.resolve()
                    # Replaced rather than changed, since the observer's thread reads it.
                    self.targets = self.targets | {folder: target}
                    self.watches[folder] = self.observer.schedule(
                        self, str(target), recursive=True, event_filter=CHANGES
                    )

    def as_named(self, path: Path) -> Path:
        for folder, target in self.targets.items():
            if folder != target and path.is_relative_to(target):
                return folder / path.relative_to(target)
        return path

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        path = self.as_named(Path(os.fsdecode(event.dest_path or event.src_path)))
        # Writing to a pipe counts as a change, and we do so at each look.
        if not path.name.endswith("bell") and (path.parent != self.top or path in self.folders):
            self.loop.call_soon_threadsafe(self.note, path)

    def note(self, path: Path) -> None:
        self.paths.add(path)
        self.changed.set()

    async def take(self, seconds: float) -> set[Path]:
        """Returns as soon as anything has changed, or when the time is up."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.changed.wait()
        self.changed.clear()
        paths, self.paths = self.paths, set()
        return paths
