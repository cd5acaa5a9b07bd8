"""Turns changes in Claude Code's folder into events. Only the trees of living processes are kept in memory."""

import os
import shutil
import threading
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

import psutil

from inbox import clock
from inbox.events import AnyEvent, RequestSeen, StampedEvent, TranscriptOutdated
from inbox.lib import files
from inbox.sources.claude_code import hook_calls, steering
from inbox.sources.claude_code.folder import Folder, SessionFile, root_of
from inbox.sources.claude_code.hook_calls import HookCall
from inbox.sources.claude_code.processes import Process, Registry
from inbox.sources.claude_code.tree import Tree
from inbox.sources.claude_code.tree_requests import TreeRequests

# How often we check what no change of a file announces, such as a killed process.
CHECK_INTERVAL = clock.SECOND
BUSY_PAUSE_SECONDS = 0.2
QUIET_PAUSE_SECONDS = 5
# Whoever sent a reply reads the hook's files for a moment more.
HOOK_FILES_KEPT = 5 * clock.SECOND


class Mirror:
    def __init__(self, folder: Folder, is_watched: Callable[[], bool]) -> None:
        self.folder = folder
        self.is_watched = is_watched
        self.lock = threading.Lock()
        self.registry = Registry(folder)
        self.processes: list[Process] = []
        self.checked_at = 0
        self.trees: dict[str, TreeRequests] = {}
        self.hooks: dict[str, HookCall] = {}
        # When each hook call was first found to be of no more use.
        self.spent_at: dict[str, int] = {}

    def pause_seconds(self) -> float:
        """How long until the next look, if no file changes."""
        trees = [each.tree for each in self.trees.values()]
        is_busy = self.hooks or any(tree.is_running(id) for tree in trees for id in tree.states)
        is_busy = is_busy or any(each.waiting for each in self.trees.values())
        return BUSY_PAUSE_SECONDS if is_busy else QUIET_PAUSE_SECONDS

    def look(self, paths: Collection[Path]) -> list[StampedEvent]:
        with self.lock:
            stamp = clock.stamp()
            return [(stamp, event) for event in self.changes(paths)]

    def pending(self) -> list[RequestSeen]:
        with self.lock:
            return [request.event for tree in self.trees.values() for request in tree.waiting.values()]

    def changes(self, paths: Collection[Path]) -> list[AnyEvent]:
        new_hooks = self.new_hooks()
        is_due = clock.now() > self.checked_at + CHECK_INTERVAL
        # The processes are read before the transcripts, so that one which has ended has left no line unread.
        if is_due or new_hooks or any(path.is_relative_to(self.folder.registry) for path in paths):
            self.processes = self.registry.read()
        if is_due or self.folder.exchange in paths:
            self.checked_at = clock.now()
            self.tidy()
        changed: defaultdict[str, list[SessionFile]] = defaultdict(list)
        for file in filter(None, map(self.folder.session_at, paths)):
            changed[root_of(file.id)].append(file)
        events: list[AnyEvent] = []
        for id in sorted({*self.trees, *new_hooks, *(process.session for process in self.processes)}):
            events += self.follow(id, changed.pop(id, []), new_hooks.get(id, []), is_due)
        # The rest is history, which is loaded in the background.
        others = {file.id for group in changed.values() for file in group if file.path.exists()}
        return events + [TranscriptOutdated(session=id) for id in others]

    def follow(self, id: str, changed: list[SessionFile], hooks: list[HookCall], is_due: bool) -> list[AnyEvent]:
        is_new = id not in self.trees
        if is_new:
            self.trees[id] = TreeRequests(Tree(self.folder, id), self.is_watched)
        requests = self.trees[id]
        tree = requests.tree
        tree.processes = [process for process in self.processes if process.session == id]
        if is_new or hooks or may_have_unread_lines(tree, is_due):
            changed = [*changed, *tree.unread_files(), *self.files_named_by(hooks)]
        events = tree.read(changed)
        for hook in hooks:
            events += requests.add(hook)
        events += requests.update()
        events += tree.endings()
        steering.keep_stopped(tree)
        if not tree.process and not requests.waiting:
            del self.trees[id]
            events += tree.closing()
        return events

    def files_named_by(self, hooks: list[HookCall]) -> list[SessionFile]:
        """A subagent may ask before its root's file exists."""
        paths = [Path(str(hook.payload.get("transcript_path"))) for hook in hooks]
        # Claude Code may reach the same folder by another path, through a symbolic link.
        own_paths = [self.folder.projects / path.parent.name / path.name for path in paths]
        roots = filter(None, map(self.folder.session_at, own_paths))
        return [file for root in roots if not root.path.exists() for file in self.folder.subagent_files(root)]

    def new_hooks(self) -> dict[str, list[HookCall]]:
        """By root, oldest first."""
        names = hook_calls.waiting_names(self.folder)
        new = [HookCall(self.folder, name) for name in names if name not in self.hooks]
        self.hooks = {name: self.hooks[name] for name in names if name in self.hooks} | {
            hook.name: hook for hook in new
        }
        by_root = defaultdict(list)
        for hook in sorted(new, key=lambda hook: hook.asked_at):
            if hook.is_well_formed:
                by_root[root_of(hook.session)].append(hook)
            else:
                hook.let_go()
        return by_root

    def tidy(self) -> None:
        """Tells the hooks that we are here, and removes the files that nobody needs any more."""
        folder = self.folder
        with suppress(OSError):
            if not (own := folder.sites / str(os.getpid())).exists():
                own.touch()
        for name in files.names_in(folder.sites):
            if not is_living(name):
                files.withdraw(folder.sites / name)
        for name in files.names_in(folder.terminals):
            if not is_living(name):
                shutil.rmtree(folder.terminals / name, ignore_errors=True)
        for name in files.names_in(folder.requests):
            if name.partition(".")[0] not in self.hooks and not is_living(name.partition("-")[0]):
                files.withdraw(folder.requests / name)
        in_use = {name for tree in self.trees.values() for name in tree.hooks_in_use()}
        spent = [name for name, hook in self.hooks.items() if name not in in_use and not hook.is_waiting()]
        self.spent_at = {name: self.spent_at.get(name, clock.now()) for name in spent}
        for name, since in self.spent_at.items():
            if clock.now() > since + HOOK_FILES_KEPT:
                self.hooks[name].remove()

    def leave(self) -> None:
        files.withdraw(self.folder.sites / str(os.getpid()))


def may_have_unread_lines(tree: Tree, is_due: bool) -> bool:
    """A watch can miss a change, and a run whose last lines were missed would read as stopped."""
    if tree.process is None:
        return True
    return tree.is_running(tree.id) if tree.process.is_at_rest else is_due


def is_living(pid: str) -> bool:
    return pid.isdecimal() and len(pid) < 10 and psutil.pid_exists(int(pid))
