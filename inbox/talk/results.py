"""Sends a parent the result of each run that it started in its child through the agent tools."""

from inbox import limits
from inbox.lib import summaries
from inbox.models import Entry, Message, Server, Session
from inbox.models.session_bases.run import RUNNING
from inbox.store.batch import Batch, writing

OUTCOMES: dict[str, str] = {Session.Run.IDLE: "finished", Session.Run.FAILED: "failed", Session.Run.STOPPED: "stopped"}


def relay_results(server: Server) -> None:
    unreported = Message.objects.filter(owes_result=True, session__server=server, session__needs_transcript=False)
    unreported = unreported.exclude(session__run__in=RUNNING).prefetch_related("session")
    for child_id in {message.session_id for message in unreported if has_run(message, message.session)}:
        with writing() as batch:
            child = batch.session(child_id)
            assert child
            tasks = batch.adopt_messages(Message.objects.filter(owes_result=True, session=child))
            if tasks := [message for message in tasks if has_run(message, child)]:
                relay(batch, child, tasks)


def has_run(message: Message, child: Session) -> bool:
    # The child's state is older than the message. Compare these two times because both are by our clock: the run's end
    # and the message's order may be by the server's.
    if child.run_stamp // 1000 < message.created_at:
        return not child.running and message.state in (Message.State.FAILED, Message.State.CANCELLED)
    # A run can fail before its first step, and so before the message is seen.
    failed_early = child.run == Session.Run.FAILED and message.delivered_at
    return not child.running and bool(
        message.state in (Message.State.SEEN, Message.State.FAILED, Message.State.CANCELLED) or failed_early
    )


def relay(batch: Batch, child: Session, tasks: list[Message]) -> None:
    """`tasks` are the messages that started the run. The parent gets one result for them all."""
    for message in tasks:
        message.owes_result = False
        batch.save(message)
    parent = batch.session(child.parent_id)
    if parent is None or parent.deleted:
        return
    texts = Entry.objects.filter(session=child, order__gt=min(message.order for message in tasks), kind=Entry.Kind.TEXT)
    last_text = texts.exclude(text="").order_by("-order").values_list("text", flat=True).first() or ""
    outcome = "failed" if tasks[-1].state == Message.State.FAILED else OUTCOMES[child.run]
    if outcome != "finished":
        why = child.detail or tasks[-1].reason or "it did not finish"
        last_text = f"The subagent {outcome}: {why}" + (f"\n\nIts last words: {last_text}" if last_text else "")
    text = summaries.head_and_tail(last_text, limits.SPAWN_PROMPT) or "The subagent finished without a word."
    sender = {"sender_id": child.id, "sender_title": child.name}
    batch.save(Message(session_id=parent.id, kind=Message.Kind.RESULT, text=text, outcome=outcome, **sender))
