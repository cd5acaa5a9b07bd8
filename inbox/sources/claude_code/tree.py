"""Follows the files of one session tree while its process lives."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from inbox import clock
from inbox.events import AnyEvent, ChildBound, ObstacleSeen, Prompted, SessionSeen, TranscriptOutdated
from inbox.lib import files
from inbox.sources.claude_code import obstacles, processes, sessions
from inbox.sources.claude_code.calls import Call
from inbox.sources.claude_code.folder import Folder, Json, SessionFile, agent_of, read_object
from inbox.sources.claude_code.processes import Process
from inbox.sources.claude_code.terminal import Terminal
from inbox.sources.claude_code.transcript import RunState, Transcript

# A tree that is larger when we first see it has its past stored in the background, where it holds up no card.
STORED_AT_ONCE_BYTES = 2**20
# A subagent's parent cannot be changed later, so we wait this long for the meta file that names it.
META_DELAY = 5 * clock.SECOND


class Tree:
    def __init__(self, folder: Folder, id: str) -> None:
        self.folder = folder
        self.id = id
        self.processes: list[Process] = []
        self.transcripts: dict[str, Transcript] = {}
        self.metas: dict[str, Json] = {}
        self.states: dict[str, RunState] = {}
        # What we last told of each session, by its id and the subject, so that only changes become events.
        self.told: dict[tuple[str, str], Any] = {}

    @property
    def process(self) -> Process | None:
        return processes.running(self.processes, self.id)

    def process_with(self, pid: str) -> Process | None:
        return next((process for process in self.processes if str(process.pid) == pid), None)

    @property
    def terminal(self) -> Terminal | None:
        return Terminal(self.folder, self.process.pid) if self.process else None

    def is_running(self, id: str) -> bool:
        return id in self.states and self.states[id].run == "working"

    def is_stopped(self, id: str) -> bool:
        """Whether a person has stopped it or an ancestor from here, and has not spoken to either since."""
        if not self.process or not self.terminal:
            return False
        lineage = self.lineage(id)
        prompted_at = [self.transcripts[each].prompted_at for each in lineage if each in self.transcripts]
        return max(map(self.terminal.stopped_at, lineage)) > max([self.process.prompted_at, *prompted_at])

    def lineage(self, id: str) -> list[str]:
        """The session and its ancestors, the root last."""
        ids = [id]
        while (parent := self.parent_of(ids[-1])) not in ids:
            ids.append(parent)
        return ids

    def unread_files(self) -> list[SessionFile]:
        """For when we cannot wait to be told of a change, or may have missed one."""
        root = self.folder.root_file(self.id)
        found = [root, *self.folder.subagent_files(root)] if root else []
        sizes = {transcript.file: transcript.lines.size for transcript in self.transcripts.values()}
        return [file for file in found if sizes.get(file) != size_of(file)]

    def read(self, changed: Iterable[SessionFile]) -> list[AnyEvent]:
        """A run's start comes before its entries, and the prompt that starts it before both. Its end comes last."""
        changed = sorted(set(changed))
        is_long = not self.transcripts and sum(map(size_of, changed)) > STORED_AT_ONCE_BYTES
        bindings = [event for file in changed for event in self.read_meta(file)]
        ready = [self.transcript_of(file) for file in changed if self.is_ready(file)]
        entries: list[AnyEvent] = []
        prompts = self.newly_typed()
        for transcript in ready:
            for event in transcript.read():
                if isinstance(event, Prompted):
                    prompts.append(event)
                elif not is_long:
                    entries.append(event)
        outdated = [TranscriptOutdated(session=transcript.id) for transcript in ready if is_long]
        descriptions = list(filter(None, map(self.new_description, ready)))
        self.update_states()
        starts = self.new_states(running=True)
        return [*outdated, *descriptions, *prompts, *starts, *entries, *bindings]

    def newly_typed(self) -> list[AnyEvent]:
        """The registry tells of a prompt before its line is written, so a stop is lifted before the run is seen."""
        at = self.process.prompted_at if self.process else 0
        if at and self.is_new(self.id, "typed", at):
            return [Prompted(session=self.id, key=f"typed-{at}", text="", at=at)]
        return []

    def endings(self) -> list[AnyEvent]:
        """Call it after `read`, once the outcomes of requests have been told, since an ending expires the rest."""
        events = self.new_states(running=False)
        reason = obstacles.obstacle(self.folder, self.process)
        affected = [id for id in self.states if self.is_new(id, "obstacle", reason)]
        return events + [ObstacleSeen(session=id, reason=reason) for id in affected]

    def new_states(self, running: bool) -> list[AnyEvent]:
        states = [(id, state) for id, state in self.states.items() if self.is_running(id) == running]
        return [sessions.state_event(id, state) for id, state in states if self.is_new(id, "state", state)]

    def closing(self) -> list[AnyEvent]:
        """Says how far each file has been read, so that it is not read again at the next start."""
        read = [transcript for transcript in self.transcripts.values() if transcript.state]
        return [SessionSeen(session=each.id, updated_at=files.modified_at(each.file.path)) for each in read]

    def is_new(self, id: str, subject: str, value: Any) -> bool:
        is_new = self.told.get((id, subject)) != value
        self.told[id, subject] = value
        return is_new

    def read_meta(self, file: SessionFile) -> list[AnyEvent]:
        if not agent_of(file.id) or not (meta := read_object(file.meta_path)):
            return []
        self.metas[file.id] = meta
        call = meta.get("toolUseId")
        if not isinstance(call, str) or not self.is_new(file.id, "call", call):
            return []
        with suppress(ValidationError):
            return [ChildBound(session=self.parent_of(file.id), call=call, child=file.id)]
        return []

    def parent_of(self, id: str) -> str:
        return sessions.parent_in(self.metas.get(id, {}), self.id)

    def is_ready(self, file: SessionFile) -> bool:
        if file.id == self.id or file.id in self.metas or not self.process:
            return True
        return clock.now() > files.modified_at(file.path) + META_DELAY

    def transcript_of(self, file: SessionFile) -> Transcript:
        known = self.transcripts.get(file.id)
        if known is None or known.file != file or known.lines.was_replaced():
            self.transcripts[file.id] = Transcript(file, self.child_of)
        return self.transcripts[file.id]

    def child_of(self, call: Call) -> str | None:
        return sessions.child_of(call, self.metas) if sessions.may_delegate(call) else None

    def new_description(self, transcript: Transcript) -> SessionSeen | None:
        """`/clear` starts a file at once, but it is no session until it has a prompt."""
        meta = self.metas.get(transcript.id, {})
        facts = (dict(transcript.titles), transcript.directory, transcript.branch, transcript.model, meta)
        if (transcript.state or meta) and self.is_new(transcript.id, "description", facts):
            return sessions.described(transcript, meta)
        return None

    def update_states(self) -> None:
        earlier_root = self.states.get(self.id)
        was_running = self.is_running(self.id)
        for id, transcript in self.transcripts.items():
            if state := sessions.state_of(transcript, self.process, self.ending_of(transcript)):
                self.states[id] = state
        root = self.states.get(self.id)
        if root and root.run != "working" and self.works_in_another_terminal():
            self.states[self.id] = earlier_root if earlier_root and was_running else RunState("working", root.at)
        elif root and root.run == "idle" and self.process and self.process.status == "busy":
            children = [state for id, state in self.states.items() if id != self.id]
            last_end = max((state.at for state in children), default=0)
            # A subagent's end wakes its parent, so the tree has not finished in the moment between the two.
            is_waking = root.at < last_end and clock.now() < last_end + 2 * clock.SECOND
            if is_waking and all(state.run != "working" for state in children):
                self.states[self.id] = RunState("working", last_end)

    def works_in_another_terminal(self) -> bool:
        """Terminals that share a session share its file, where the end of one's run looks like the end of all."""
        is_at_work = any(process.status == "busy" or process.shows_request for process in self.processes)
        return len(self.processes) > 1 and is_at_work

    def ending_of(self, child: Transcript) -> RunState | None:
        if child.id == self.id or not child.state or child.state.run != "working" or child.has_answered:
            return None
        meta = self.metas.get(child.id, {})
        agent = agent_of(child.id)
        endings = [
            sessions.ending_in_meta(child, meta),
            *(each.ended_tasks.get(agent) for each in self.transcripts.values()),
        ]
        parent = self.transcripts.get(self.parent_of(child.id))
        call = parent.calls.ended.get(str(meta.get("toolUseId"))) if parent else None
        if call and meta.get("requestShape") == "foreground" and call.was_cut_off:
            endings.append(RunState("stopped", call.ended_at))
        return max(filter(None, endings), key=lambda ending: ending.at, default=None)


def size_of(file: SessionFile) -> int:
    try:
        return file.path.stat().st_size
    except OSError:
        return 0
