"""Which session each call of an agent tool wrote to, so that a transcript can link to it."""

from collections.abc import Iterable

from django.db.models import Q

from inbox.models import Entry, InboxItem, Message, Session

ANSWER = "site_answer"
REPORT = "site_send_message_to_parent"
# For each of our other tools that write: the kind of message that it makes, and the argument that holds the text.
SENDING = {
    "site_ask": (Message.Kind.ASK, "question"),
    "site_send": (Message.Kind.SEND, "message"),
    "site_spawn": (Message.Kind.TASK, "prompt"),
}
WRITING = {ANSWER, REPORT, *SENDING}


def of_calls(session: Session, entries: Iterable[Entry]) -> dict[int, str]:
    """The recipient's id by entry id. A call that was refused has failed, and has no recipient."""
    ids = [entry.id for entry in entries if entry.name in WRITING and entry.status == Entry.Status.COMPLETED]
    if not ids:
        return {}
    calls = list(Entry.objects.filter(id__in=ids).only("name", "input", "ended_at"))
    recipients = {call.id: session.parent_id for call in calls if call.name == REPORT}
    recipients |= askers([call for call in calls if call.name == ANSWER])
    recipients |= addressees(session, [call for call in calls if call.name in SENDING])
    return recipients


def argument(call: Entry, name: str) -> str:
    return str(call.input.get(name, "")).strip()


def askers(calls: list[Entry]) -> dict[int, str]:
    ask_ids = {call.id: argument(call, "replyTo") for call in calls}
    asker_ids = dict(InboxItem.objects.filter(id__in=ask_ids.values()).values_list("id", "session_id"))
    return {call_id: asker_ids[ask_id] for call_id, ask_id in ask_ids.items() if ask_id in asker_ids}


def addressees(session: Session, calls: list[Entry]) -> dict[int, str]:
    """MCP does not say which call made a message, so the two are matched by their text, unless a person edited it."""
    texts = {call.id: argument(call, SENDING[call.name][1]) for call in calls}
    if not texts:
        return {}
    sent = list(Message.objects.filter(Q(text__in=texts.values()) | ~Q(author=""), sender_id=session.id))
    found = {}
    for call in calls:
        of_its_kind = [message for message in sent if message.kind == SENDING[call.name][0]]
        same_text = [message for message in of_its_kind if message.text == texts[call.id]]
        edited = [message for message in of_its_kind if message.author]
        if candidates := same_text or edited:
            found[call.id] = closest(call, candidates).session_id
    return found


def closest(call: Entry, messages: list[Message]) -> Message:
    """One text may go to several sessions. A call names its session by id or by title, and a title can change."""
    named = [message for message in messages if message.session_id == argument(call, "session")]
    return min(named or messages, key=lambda message: abs(message.created_at - call.ended_at))
