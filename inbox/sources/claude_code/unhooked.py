"""A request that no hook has brought. We know of it only because its process says that it waits."""

from contextlib import suppress
from typing import Any

from inbox.events import RequestSeen
from inbox.sources.claude_code import obstacles, requests, tool_calls
from inbox.sources.claude_code.calls import Call
from inbox.sources.claude_code.processes import Process
from inbox.sources.claude_code.transcript import Transcript
from inbox.sources.claude_code.tree import Tree
from inbox.sources.claude_code.waiting import Waiting


def request_of(tree: Tree, process: Process) -> Waiting:
    """The process does not say which call waits. It is shown only if there is just one that could."""
    identity: dict[str, Any] = {
        "id": f"claude-wait-{process.pid}-{process.status_at}",
        "at": process.status_at,
        "answer_where": obstacles.where_to_answer(tree.folder, process),
    }
    candidates = calls_that_may_wait(tree)
    if len(candidates) == 1:
        [(transcript, call)] = candidates
        payload = {"tool_name": call.tool, "tool_input": call.arguments}
        with suppress(*requests.NOT_AS_EXPECTED):
            event = requests.request_event(payload, transcript.directory, session=transcript.id, **identity)
            return Waiting(event, str(process.pid), None, call)
    message = f"Claude Code shows a dialog: {process.waiting_for or 'it needs an answer'}."
    event = RequestSeen(session=tree.id, kind="question", message=message, **identity)
    return Waiting(event, str(process.pid), None)


def calls_that_may_wait(tree: Tree) -> list[tuple[Transcript, Call]]:
    return [
        (transcript, call)
        for transcript in tree.transcripts.values()
        if tree.is_running(transcript.id)
        for call in transcript.calls.open.values()
        if call.tool not in ("", *tool_calls.SUBAGENT_TOOLS)
        if not call.started_at or call.tool == tool_calls.QUESTION_TOOL
    ]
