"""Children that agents start through us, and the results that their parents are owed."""

from django.db.models import Q

from inbox import clock, limits, projection, sources
from inbox.items import Spawn
from inbox.lib import summaries
from inbox.models import Entry, Message, Server, Session
from inbox.models.message import UNSENT
from inbox.models.session_bases.run import RUNNING
from inbox.refusals import Refusal
from inbox.store.batch import Batch, writing
from inbox.store.lookups import existing_session
from inbox.talk import messages

OUTCOMES: dict[str, str] = {Session.Run.IDLE: "finished", Session.Run.FAILED: "failed", Session.Run.STOPPED: "stopped"}


def request(caller: Session, title: str, prompt: str) -> Message:
    if not caller.server.supports(sources.Spawning):
        advice = "start the child yourself, and report it with its parent"
        raise Refusal(f"No child was started. Sessionsite cannot run your agents; {advice}.")
    try:
        effect = caller.server.require(sources.Spawning).subagent_effect(caller.ref, caller.agent)
    except sources.SourceError as error:
        raise Refusal(f"No child was started. {error}") from None
    with messages.speaking(caller.id) as (batch, caller):
        title = " ".join(messages.checked(title, "title", limits.TITLE).split())
        prompt = messages.checked(prompt, "prompt", limits.SPAWN_PROMPT)
        if effect == "deny":
            raise Refusal("Your permissions do not let you start subagents. Do the work yourself.")
        review = messages.needs_review(caller, "spawn") or effect == "ask"
        if len(caller.ancestor_ids) >= limits.SPAWN_DEPTH:
            raise Refusal(f"You are {limits.SPAWN_DEPTH} levels deep, which is the limit. Do the work yourself.")
        if running_children(caller.root_id) >= limits.SPAWNED:
            raise Refusal(f"Your tree has {limits.SPAWNED} spawned children running. Call site_wait, then try again.")
        message = messages.post(batch, caller, caller.id, Message.Kind.SPAWN, prompt, review)
        message.child_title = title
        # The caller is told the id by message only if its call will not wait for it.
        message.caller_waits = message.state != Message.State.HELD
        if review:
            messages.open_item(batch, caller, message, Spawn, title=title)
        return message


def running_children(root_id: str) -> int:
    """Those that are about to run count too."""
    coming = Message.objects.filter(Q(state__in=UNSENT) | Q(owes_result=True), session__root_id=root_id)
    starts = list(coming.filter(kind__in=(Message.Kind.SPAWN, Message.Kind.TASK)).values_list("session_id", flat=True))
    running = Session.objects.filter(root_id=root_id, active=True, spawned=True, run__in=RUNNING)
    return len(starts) + running.exclude(id__in=starts).count()


def stop_waiting(message_id: str) -> Message:
    """If there is no child yet, its id will follow as a message."""
    with writing() as batch:
        message = batch.message(message_id)
        assert message
        if message.kind == Message.Kind.SPAWN:
            message.caller_waits = False
            batch.save(message)
        return message


def create_child(server: Server, spawn: Message) -> None:
    """The source finds the child of an earlier attempt, so a retry makes no second one."""
    stamp, parent = clock.stamp(), spawn.session
    child = server.require(sources.Spawning).spawn(parent.ref, spawn.id, spawn.child_title)
    with writing() as batch:
        projection.apply_in(batch, server, [(stamp, child)])
        session, message = existing_session(batch, child.session), batch.message(spawn.id)
        assert message
        session.spawned = True
        batch.save(session)
        if not message.caller_waits:
            text = f"Your child “{spawn.child_title}” has started. Its session id is {session.id}."
            batch.save(Message(session_id=parent.id, kind=Message.Kind.NOTE, text=text, wake=False))
        message.kind = Message.Kind.TASK
        message.session_id = session.id
        message.caller_waits = False
        batch.save(message)


def relay_results(server: Server) -> None:
    owing = Message.objects.filter(owes_result=True, session__server=server, session__needs_transcript=False)
    owing = owing.exclude(session__run__in=RUNNING).select_related("session")
    for child_id in {message.session_id for message in owing if has_run(message, message.session)}:
        with writing() as batch:
            child = batch.session(child_id)
            assert child
            debts = batch.adopt_messages(Message.objects.filter(owes_result=True, session=child))
            if debts := [message for message in debts if has_run(message, child)]:
                relay(batch, child, debts)


def has_run(message: Message, child: Session) -> bool:
    # Both times are our own. The run's end and the message's place may be dated by the server's clock.
    if child.run_stamp // 1000 < message.created_at:
        return not child.running and message.state in (Message.State.FAILED, Message.State.CANCELLED)
    # A run can fail before its first step, and so before the message is seen.
    failed_early = child.run == Session.Run.FAILED and message.delivered_at
    return not child.running and bool(
        message.state in (Message.State.SEEN, Message.State.FAILED, Message.State.CANCELLED) or failed_early
    )


def relay(batch: Batch, child: Session, debts: list[Message]) -> None:
    for message in debts:
        message.owes_result = False
        batch.save(message)
    parent = batch.session(child.parent_id)
    if parent is None or parent.deleted:
        return
    said = Entry.objects.filter(session=child, order__gt=min(message.order for message in debts), kind=Entry.Kind.TEXT)
    words = said.exclude(text="").order_by("-order").values_list("text", flat=True).first() or ""
    outcome = "failed" if debts[-1].state == Message.State.FAILED else OUTCOMES[child.run]
    if outcome != "finished":
        why = child.detail or debts[-1].reason or "it did not finish"
        words = f"The subagent {outcome}: {why}" + (f"\n\nIts last words: {words}" if words else "")
    text = summaries.head_and_tail(words, limits.SPAWN_PROMPT) or "The subagent finished without a word."
    sender = {"sender_id": child.id, "sender_title": child.name}
    batch.save(Message(session_id=parent.id, kind=Message.Kind.RESULT, text=text, outcome=outcome, **sender))
