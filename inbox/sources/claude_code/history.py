"""Reads whole transcripts, whether or not their process still lives."""

from collections.abc import Iterator
from itertools import islice

from inbox import clock
from inbox.events import AnyEvent, EntrySeen, ObstacleSeen, StampedEvent, StateSeen, TranscriptOutdated
from inbox.lib import files
from inbox.sources.claude_code import obstacles, sessions
from inbox.sources.claude_code.folder import Folder, SessionFile, agent_of, read_object, root_of
from inbox.sources.claude_code.processes import Registry
from inbox.sources.claude_code.transcript import Transcript

# Small enough that a request never waits long for one to be stored.
PAGE = 200


def listing(folder: Folder) -> Iterator[list[StampedEvent]]:
    """Opens no file. Each is read later, and only if it has changed since we last did."""
    stamp = clock.stamp()
    times = [(files.modified_at(file.path), file.id) for file in folder.all_sessions()]
    events = (TranscriptOutdated(session=id, updated_at=at) for at, id in sorted(times, reverse=True) if at)
    while page := list(islice(events, PAGE)):
        yield [(stamp, event) for event in page]


def pages(folder: Folder, file: SessionFile) -> Iterator[list[StampedEvent]]:
    """The entries have no stamp, so a call that is open counts as running only if its session is."""
    stamp = clock.stamp()
    modified_at = files.modified_at(file.path)
    is_live = any(process.session == root_of(file.id) for process in Registry(folder).read())
    meta = read_object(file.meta_path) if agent_of(file.id) else {}
    transcript = Transcript(file, sessions.StoredSubagents(folder, file.id).child_of)
    events = transcript.read()
    page: list[AnyEvent] = []
    while True:
        page = list(islice(events, PAGE))
        is_last = len(page) < PAGE
        description = sessions.described(transcript, meta)
        description.updated_at = modified_at if is_last else None
        # Before its last page, a title may yet be replaced.
        described: list[StampedEvent] = [(stamp if is_last else 0, description)] if transcript.state else []
        stamped: list[StampedEvent] = described + [(0, event) for event in page]
        if is_last and not is_live:
            stamped += [(stamp, event) for event in ending(transcript)]
        yield stamped
        if is_last:
            return


def ending(transcript: Transcript) -> list[AnyEvent]:
    """For a session with no process."""
    meta = read_object(transcript.file.meta_path) if agent_of(transcript.id) else {}
    state = sessions.state_of(transcript, None, sessions.ending_in_meta(transcript, meta))
    if state is None:
        return []
    return [sessions.state_event(transcript.id, state), ObstacleSeen(session=transcript.id, reason=obstacles.ENDED)]


def ending_of(folder: Folder, id: str) -> list[AnyEvent]:
    """For a session that was running when we last saw it."""
    if file := folder.file_of(id):
        transcript = latest_of(file)
        if events := ending(transcript):
            return events
    stopped = StateSeen(session=id, state="stopped", detail=sessions.CLOSED)
    return [stopped, ObstacleSeen(session=id, reason=obstacles.ENDED)]


def latest_of(file: SessionFile) -> Transcript:
    """A transcript that has read only the end of its file."""
    transcript = Transcript(file)
    transcript.lines.start_near_end(4 * 2**20)
    transcript.catch_up()
    return transcript


def whole_text(file: SessionFile, key: str) -> str | None:
    entries = (event for event in Transcript(file).read() if isinstance(event, EntrySeen) and event.key == key)
    return next((entry.text for entry in entries if entry.status != "running"), None)
