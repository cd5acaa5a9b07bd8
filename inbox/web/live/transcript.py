"""A session's own page: its heading, its entries, its children's calls, and messages on their way."""

import re
from collections.abc import Iterable

from inbox.models import Entry, Message, Session
from inbox.models.message import OPEN
from inbox.queries import recipients, site, transcripts, trees
from inbox.web.live.frames import Frame
from inbox.web.templating import macros

WINDOW = 60
ORDER_DIGITS = 17
MOST_CHANGED = 200


def update(frame: Frame, since: int, session: Session, changed: list[Session]) -> None:
    children = {child.id: child for child in changed if child.parent_id == session.id}
    if not since or session.revision > since or any(row.id in session.ancestor_ids for row in changed):
        if not Session.server.is_cached(session):
            site.attach_servers([session])
        ancestors = trees.by_id(session.ancestor_ids)
        path = [ancestors[id] for id in session.ancestor_ids]
        frame.draw("heading", "head", "", macros("heading").heading, session, path)
        frame.draw("menu-choices", "menu", "", macros("heading").menu, session)
        frame.draw("obstacle-note", "obstacle", "", macros("heading").obstacle, session)
        if session.server.can_steer:
            frame.draw("agent-and-model", "sent-with", "", macros("steering").current, session)
        frame.notes["title"] = session.name
    if not since:
        draw_window(frame, session, "", children.values())
    elif session.deleted:
        # The page removes the entries whose order is below the floor, and "~" sorts after every order.
        frame.notes["floor"] = "~"
        draw_entries(frame, session, [], children.values(), redraw=False)
    else:
        entries = transcripts.changed(session.id, since, MOST_CHANGED) if session.revision > since else []
        if len(entries) == MOST_CHANGED:
            # Too many to send: start again from the end, as a fresh page would.
            entries = transcripts.latest(session.id, WINDOW + 1)
            frame.notes["floor"] = order(entries[-1])
        draw_entries(frame, session, entries, children.values(), redraw=True)
    messages = transcripts.changed_messages(session.id, since) if since else transcripts.unseen_messages(session.id)
    for message in messages:
        # Once a message is in the transcript, its entry shows its state.
        if message.state in (*OPEN, Message.State.FAILED) and not message.order and message.kind != Message.Kind.SPAWN:
            frame.draw(
                f"message-{message.id}",
                "messages",
                f"{message.created_at:014d}{message.id}",
                macros("messages").message,
                message,
                session.server,
            )
        else:
            frame.drop.append(f"message-{message.id}")
    if not since or messages:
        offer_wake(frame, session)


def offer_wake(frame: Frame, session: Session) -> None:
    """Wake is a part of its own, since a source may put a message in the transcript before the agent reads it."""
    unseen = [] if session.running or session.deleted else transcripts.unseen_messages(session.id)
    if unread := next((message for message in unseen if message.state == Message.State.DELIVERED), None):
        frame.draw("wake", "messages", "~", macros("messages").unread, unread)
    else:
        frame.drop.append("wake")


def draw_window(frame: Frame, session: Session, before: str, children: Iterable[Session] = ()) -> None:
    """The latest entries, or those before the one whose place on the page is `before`."""
    place = re.fullmatch(rf"(\d{{{ORDER_DIGITS}}})(\d{{10}})", before)
    entries = transcripts.latest(session.id, WINDOW + 1, (int(place[1]), int(place[2])) if place else None)
    frame.notes["older"] = len(entries) > WINDOW
    draw_entries(frame, session, entries[:WINDOW], children, redraw=False)


def draw_entries(
    frame: Frame, session: Session, entries: list[Entry], changed: Iterable[Session], redraw: bool
) -> None:
    """`changed` are the children that changed. With `redraw`, the calls that started them are drawn again too."""
    templates = macros("transcript")
    children = {child.id: child for child in changed}
    child_ids = {entry.child_id for entry in entries if entry.child_id} | children.keys()
    calls = transcripts.delegations(session.id, child_ids)
    bound = {call.child_id for call in calls}
    for child in children.values():
        if child.active and child.id not in bound:
            frame.draw(f"unbound-{child.id}", "unbound", f"{child.created_at:014d}{child.id}", templates.unbound, child)
        else:
            frame.drop.append(f"unbound-{child.id}")
    recipient_ids = recipients.of_calls(session, entries)
    children |= trees.by_id((child_ids | set(recipient_ids.values())) - children.keys())
    messages = transcripts.messages_by_id(
        entry.key for entry in entries if entry.kind in (Entry.Kind.PROMPT, Entry.Kind.NOTE)
    )
    line_counts = transcripts.line_counts(session, entries)
    # A continued child's latest work shows under its latest call.
    latest = {call.child_id: call.id for call in sorted(calls, key=order)}
    for entry in {entry.id: entry for entry in (*(calls if redraw else ()), *entries)}.values():
        subagent = children.get(entry.child_id)
        if subagent and (subagent.parent_id != session.id or subagent.deleted):
            subagent = None  # a fork's copy of the call, or a child that we do not know yet
        recipient = children.get(recipient_ids.get(entry.id, ""))
        frame.draw(
            f"entry-{entry.id}",
            "entries",
            order(entry),
            templates.entry,
            entry,
            session,
            subagent,
            latest.get(entry.child_id) == entry.id,
            messages.get(entry.key),
            recipient,
            line_counts.get(entry.key),
        )


def order(entry: Entry) -> str:
    return f"{entry.order:0{ORDER_DIGITS}d}{entry.id:010d}"
