"""Agents that report over HTTP. Each token is a server of its own, and reaches only that server's sessions."""

from collections.abc import Collection, Sequence
from pathlib import Path

from inbox import clock, events, limits, projection, sources
from inbox.accounts import access
from inbox.items import REQUESTS
from inbox.models import InboxItem, Message, Server, Session, Token
from inbox.models.session import project_name
from inbox.projection import agent_times, presence
from inbox.queries import projects
from inbox.refusals import Forbidden, NotFound, Refusal
from inbox.safeguards import budget_stops
from inbox.store.batch import Batch, writing
from inbox.store.rows import having, where
from inbox.sync import outbox, servers
from inbox.talk import framing, results


def new_token(project: str, label: str = "") -> str:
    with writing() as batch:
        server = Server(origin=Server.Origin.AGENT, kind=sources.TOKEN_KIND, project=find_project(project), label=label)
        batch.save(server)
        return access.issue(
            batch, Token(kind=Token.Kind.API, role=Token.Role.AGENT, server=server, user=access.owner())
        )


def find_project(typed: str) -> str:
    """A folder, the name of a project that we know, or else the name of a new one."""
    name = typed.strip().rstrip("/\\") or typed.strip()
    if not name:
        raise Refusal("An agent's token needs --project: the project's folder, or its name.")
    if len(name.encode()) > limits.PROJECT_BYTES:
        raise Refusal(f"A project's name or folder holds at most {limits.PROJECT_BYTES:,} bytes.")
    known = projects.paths()
    matching = [name] if name in known else [p for p in known if project_name(p).casefold() == name.casefold()]
    if len(matching) > 1:
        raise Refusal(f"Several projects are called {name}; pass one of: {', '.join(matching)}.")
    if matching:
        return matching[0]
    return str(Path(name).expanduser().resolve()) if name.startswith((".", "~")) or "/" in name else name


def report(
    server: Server, reported: Sequence[events.Reported], digest: str, alive: Collection[str] | None = None
) -> None:
    """Stores the whole batch, or none of it."""
    named = {event.session for event in reported}
    with writing() as batch:
        server = Server.objects.get(id=server.id)
        presence.record_alive(batch, server, None if alive is None else named.union(alive))
        note_contact(batch, server)
        if reported and digest != server.last_batch:
            Server.objects.filter(id=server.id).update(last_batch=digest)
            apply_all(batch, server, reported)
            presence.vouch(batch, named)
        if alive:
            presence.resume_if_alive(batch, server, set(alive))


def apply_all(batch: Batch, server: Server, reported: Sequence[events.Reported]) -> None:
    projection.preload(batch, reported)
    for index, event in enumerate(reported):
        try:
            apply(batch, server, event)
        except Refusal as refusal:
            raise type(refusal)(f"events[{index}].{refusal.field or 'session'}: {refusal}") from None
    budget_stops.enforce(batch)


def apply(batch: Batch, server: Server, event: events.Reported) -> None:
    for field in ("session", "parent", "child"):
        id = getattr(event, field, None)
        named = batch.session(id) if id else None
        if named and named.server_id != server.id:
            raise Forbidden(f"The id {id} belongs to another source; choose one of your own.", field)
    if isinstance(event, events.SessionSeen):
        if event.project not in (None, server.project):
            raise Forbidden(f"This token is for the project {server.project}; leave the project out.", "project")
        session = batch.session(event.session)
        if event.parent and session and session.parent_id not in ("", event.parent):
            raise Refusal(f"{session.id} has the parent {session.parent_id}, and cannot change it.", "parent")
    if isinstance(event, events.RequestSeen) and event.kind == "question" and not event.questions:
        raise Refusal("A question needs something to answer; pass at least one.", "questions")
    agent_times.apply(batch, server, event)


def note_contact(batch: Batch, server: Server) -> None:
    Server.objects.filter(id=server.id).update(last_contact_at=clock.now())
    if not server.up:
        server.followed = True
        server.last_contact_at = clock.now()
        servers.mark_up(batch, server)


def touch(server: Server, session_id: str = "") -> None:
    """Any call is a sign of life. One that names a session vouches for it, and for the sessions above it."""
    named = where(Session, "id = %s AND server_id = %s", session_id, server.id)
    lineage = named + having(Session, "id", named[0].ancestor_ids) if named else []
    unvouched = [session.id for session in lineage if session.unvouched_since]
    if unvouched or not server.up or server.last_contact_at < clock.now() - 2 * clock.SECOND:
        with writing() as batch:
            presence.vouch(batch, unvouched)
            note_contact(batch, where(Server, "id = %s", server.id)[0])


def notice_silence() -> None:
    since = clock.now() - limits.AGENT_SILENCE_SECONDS * clock.SECOND
    silent = Server.objects.filter(kind__in=sources.POSTING_KINDS, up=True, last_contact_at__lt=since)
    if silent.exists():
        with writing() as batch:
            for server in silent:
                busy = Session.objects.filter(active=True, server=server).exists()
                servers.mark_down(batch, server, "It has stopped reporting; check that it still runs." if busy else "")
    if presence.overdue():
        with writing() as batch:
            presence.mark_unknown(batch, presence.overdue())
    stopped = Session.objects.filter(
        active=True, stopped_at__gt=0, unreachable_since__gt=0, server__kind__in=sources.POSTING_KINDS
    )
    if any(session.state == Session.State.UNKNOWN for session in stopped.all()):
        with writing() as batch:
            presence.end_silent(batch, batch.adopt(stopped.all()))


def request(server: Server, id: str) -> InboxItem:
    found = where(InboxItem, f"id = %s AND server_id = %s AND kind IN {REQUESTS}", id, server.id)
    if not found:
        raise NotFound("You have made no request with that id.")
    return found[0]


def stops(server: Server) -> list[str]:
    """The sessions that the agent must stop. Every response to an agent lists them, so this uses prepared SQL."""
    marked = "server_id = %s AND stopped_at > 0"
    busy = [
        session for session in where(Session, f"active AND {marked}", server.id) if session.running or session.requests
    ]
    unconfirmed = where(Session, f"end_unconfirmed AND {marked}", server.id)
    return sorted({session.id for session in busy + unconfirmed})


def messages(server: Server, session_id: str = "") -> list[Message]:
    results.relay_results(server)
    return [message for message in outbox.hold_or_release(server) if session_id in ("", message.session_id)]


def acknowledge(server: Server, message_ids: list[str], stopped: list[str], at: int | None = None) -> None:
    """`at` is by the agent's clock, and places the messages among the entries that it has timed itself."""
    with writing() as batch:
        for place, id in enumerate(message_ids):
            message = batch.message(id)
            session = batch.session(message.session_id) if message else None
            if not message or not session or session.server_id != server.id or message.state == Message.State.HELD:
                raise NotFound(f"You have been sent no message with the id {id}.")
            if message.state == Message.State.QUEUED:
                kind = "prompt" if message.from_person else "note"
                entry = {"session": session.id, "key": id, "kind": kind, "text": framing.body(message)}
                apply(batch, server, events.EntrySeen.model_validate(entry | {"at": at, "place": place}))
                message.state = Message.State.SEEN
                batch.save(message)
        for id in stopped:
            if not (session := batch.session(id)) or session.server_id != server.id:
                raise NotFound(f"You have no session with the id {id}.")
            # The agent may start its next run with an identical batch, which must not be taken for a repeat.
            Server.objects.filter(id=server.id).update(last_batch="")
            apply(batch, server, events.StateSeen(session=id, state="stopped"))
