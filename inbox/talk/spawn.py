"""Starts the child sessions that agents ask for with `site_spawn`."""

from django.db.models import Q

from inbox import clock, limits, projection, sources
from inbox.items import Spawn
from inbox.models import Message, Server, Session
from inbox.models.message import UNSENT
from inbox.models.session_bases.run import RUNNING
from inbox.refusals import Refusal
from inbox.store.batch import writing
from inbox.store.lookups import existing_session
from inbox.talk import messages


def request(caller: Session, title: str, prompt: str) -> Message:
    if not caller.server.supports(sources.Spawning):
        advice = "start the child yourself, and report it with its parent"
        raise Refusal(f"No child was started. Sessionsite cannot run your agents; {advice}.")
    try:
        effect = caller.server.require(sources.Spawning).subagent_effect(caller.ref, caller.agent)
    except sources.SourceError as error:
        raise Refusal(f"No child was started. {error}") from None
    with messages.writing_as(caller.id) as (batch, caller):
        title = " ".join(messages.checked_text(title, "title", limits.TITLE).split())
        prompt = messages.checked_text(prompt, "prompt", limits.SPAWN_PROMPT)
        if effect == "deny":
            raise Refusal("Your permissions do not let you start subagents. Do the work yourself.")
        review = messages.needs_review(caller, "spawn") or effect == "ask"
        if len(caller.ancestor_ids) >= limits.SPAWN_DEPTH:
            raise Refusal(f"You are {limits.SPAWN_DEPTH} levels deep, which is the limit. Do the work yourself.")
        if running_children(caller.root_id) >= limits.SPAWNED:
            raise Refusal(f"Your tree has {limits.SPAWNED} spawned children running. Call site_wait, then try again.")
        message = messages.post(batch, caller, caller.id, Message.Kind.SPAWN, prompt, review)
        message.child_title = title
        # Normally the spawn call waits and returns the child's id. If the spawn is held, the call returns now and a
        # message brings the id later.
        message.caller_waits = message.state != Message.State.HELD
        if review:
            messages.open_item(batch, caller, message, Spawn, title=title)
        return message


def running_children(root_id: str) -> int:
    """How many spawned children of this tree run, or are about to."""
    coming = Message.objects.filter(Q(state__in=UNSENT) | Q(owes_result=True), session__root_id=root_id)
    starts = list(coming.filter(kind__in=(Message.Kind.SPAWN, Message.Kind.TASK)).values_list("session_id", flat=True))
    running = Session.objects.filter(root_id=root_id, active=True, spawned=True, run__in=RUNNING)
    return len(starts) + running.exclude(id__in=starts).count()


def stop_waiting(message_id: str) -> Message:
    """Ends the caller's wait for its child. If the child has not started yet, its id will follow as a message."""
    with writing() as batch:
        message = batch.message(message_id)
        assert message
        if message.kind == Message.Kind.SPAWN:
            message.caller_waits = False
            batch.save(message)
        return message


def create_child(server: Server, spawn: Message) -> None:
    """The source finds the child of an earlier attempt, so a retry makes no second one."""
    stamp = clock.stamp()
    parent = spawn.session
    child = server.require(sources.Spawning).spawn(parent.ref, spawn.id, spawn.child_title)
    with writing() as batch:
        projection.apply_in(batch, server, [(stamp, child)])
        session = existing_session(batch, child.session)
        message = batch.message(spawn.id)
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
