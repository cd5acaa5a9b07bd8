"""What a session is and whether it runs, from its transcript, its meta file and its process."""

import os
from functools import cached_property

from inbox import clock
from inbox.events import LONGEST_PATH, SessionSeen, StateSeen
from inbox.lib import files, git_folders
from inbox.lib.checkouts import DETACHED, NO_REPOSITORY
from inbox.sources.claude_code import tool_calls
from inbox.sources.claude_code.calls import Call
from inbox.sources.claude_code.folder import SESSION_ID, Folder, Json, agent_of, read_object, root_of, session_id
from inbox.sources.claude_code.processes import Process
from inbox.sources.claude_code.transcript import RunState, Transcript

# A line reaches the disk up to 170 ms after the registry has changed. After this long, none is still to come.
WRITE_DELAY = 600
OWN_WORKTREES = "/.claude/worktrees/"
CLOSED = "Claude Code was closed"


def place(directory: str, branch: str) -> Json:
    """Claude Code gives the branch as HEAD both on a detached head and outside a repository."""
    if not os.path.isabs(directory) or len(directory) > LONGEST_PATH:
        return {}
    checkout = git_folders.checkout_of(directory)
    if branch == "HEAD":
        branch = DETACHED if checkout.is_repository else NO_REPOSITORY
    # Claude Code removes such a worktree when it is done with it.
    project = checkout.project.partition(OWN_WORKTREES)[0]
    return {"directory": directory, "checkout": checkout.top, "project": project, "branch": branch}


def parent_in(meta: Json, root_id: str) -> str:
    parent = session_id(root_id, meta.get("parentAgentId"))
    return parent if SESSION_ID.fullmatch(parent) else root_id


def described(transcript: Transcript, meta: Json) -> SessionSeen:
    titles = transcript.titles
    is_subagent = bool(agent_of(transcript.id))
    return SessionSeen(
        session=transcript.id,
        parent=parent_in(meta, root_of(transcript.id)) if is_subagent else None,
        title=tool_calls.text(meta, "description") or (titles[max(titles)] if titles else ""),
        agent=tool_calls.text(meta, "agentType"),
        model=transcript.model,
        # A subagent's meta file is written before its first line.
        created_at=transcript.created_at or files.modified_at(transcript.file.meta_path) or None,
        **place(transcript.directory, transcript.branch),
    )


def child_of(call: Call, metas: dict[str, Json]) -> str | None:
    """`metas` has the meta file of each subagent of the tree, by session id."""
    if call.tool == "SendMessage":
        return next((id for id in metas if agent_of(id) == call.arguments.get("to")), None)
    return next((id for id, meta in metas.items() if meta.get("toolUseId") == call.id), None)


def may_delegate(call: Call) -> bool:
    return call.tool in (*tool_calls.SUBAGENT_TOOLS, "SendMessage", "Skill")


class StoredSubagents:
    """Reads a tree's meta files only if a call may need one."""

    def __init__(self, folder: Folder, id: str) -> None:
        self.folder = folder
        self.id = id

    @cached_property
    def metas(self) -> dict[str, Json]:
        root = self.folder.root_file(self.id)
        return {file.id: read_object(file.meta_path) for file in self.folder.subagent_files(root)} if root else {}

    def child_of(self, call: Call) -> str | None:
        return child_of(call, self.metas) if may_delegate(call) else None


def ending_in_meta(transcript: Transcript, meta: Json) -> RunState | None:
    if meta.get("stoppedByUser") or meta.get("finished"):
        at = files.modified_at(transcript.file.meta_path)
        return RunState("stopped" if meta.get("stoppedByUser") else "idle", at)
    return None


def state_of(transcript: Transcript, process: Process | None, ending: RunState | None) -> RunState | None:
    """`ending` is what other files say of how a subagent last ended. Many runs end with no line of their own."""
    state = transcript.state
    if state is None or state.run != "working":
        return state
    last = transcript.latest_at
    if agent_of(transcript.id) and transcript.has_answered:
        return RunState("idle", last)
    is_gone = process is None or process.started_at > last
    if ending and ending.at >= last and (is_gone or clock.now() > ending.at + WRITE_DELAY):
        return RunState(ending.run, last if is_gone else ending.at)
    if process is None or is_gone:
        return RunState("idle", last) if transcript.has_answered else RunState("stopped", last, CLOSED)
    if process.is_at_rest and process.status_at >= last:
        if transcript.has_answered:
            return RunState("idle", process.status_at)
        if clock.now() > process.status_at + WRITE_DELAY:
            return RunState("stopped", process.status_at)
    return state


def state_event(id: str, state: RunState) -> StateSeen:
    return StateSeen(session=id, state=state.run, at=state.at, detail=state.detail)
