"""What a request's card shows: its questions or its call, and what the agent said just before."""

from inbox import calls, events
from inbox.items import Kind, Permission, Questions, Request
from inbox.models import Entry, InboxItem, Session
from inbox.sources.arguments import guess_description
from inbox.store.batch import Batch


def describe(item: InboxItem, session: Session, event: events.RequestSeen) -> None:
    item.call = event.call or ""
    if event.kind == Kind.QUESTION:
        fields = event.model_dump(include={"title", "message", "extra", "answer_where"})
        set_content(item, Questions(questions=event.questions, **fields))
        return
    arguments = event.input or {}
    description = event.description or guess_description(arguments)
    description = description.with_files(calls.files_in(event.diff), session.directory)
    permission = Permission(
        **event.model_dump(include={"action", "resources", "always", "message", "extra", "directory", "answer_where"}),
        tool=event.action,
        input=arguments,
        description=description,
        diff=event.diff or "\n".join(file.diff for file in description.files),
        is_edit=bool(description.files),
    )
    set_content(item, permission)
    item.ready = not event.call


def set_content(item: InboxItem, request: Permission | Questions) -> None:
    item.content = request
    item.summary = request.summary


def add_call(permission: Permission, call: Entry, directory: str) -> None:
    """A request's patterns are not the command, so the card takes the whole input from the call."""
    arguments = permission.input.items()
    permission.request_input = {name: value for name, value in arguments if (name, value) not in call.input.items()}
    permission.tool = call.name
    permission.input = call.input
    requested = permission.description
    permission.description = call.call.with_files(requested.files, directory)
    if permission.request_input and requested.summary:
        permission.description.summary = requested.summary
        permission.is_inner_call = True


def quote_step(batch: Batch, session: Session, item: InboxItem) -> None:
    """Quotes the agent's text from the step that asks. Text from earlier steps explains something else."""
    recent = session.recent_entries
    step_order = max((entry.order for entry in recent if entry.kind == Entry.Kind.STEP), default=0)
    if not item.blocks or (step_order and not item.call):
        return
    # Where a source reports no steps, each call that has ended closes one.
    ended_calls = [
        entry.order for entry in recent if entry.kind == Entry.Kind.CALL and entry.outcome != Entry.Status.RUNNING
    ]
    since = step_order or max([session.started_at * Entry.PLACES, *ended_calls])
    words = session.last_words if session.last_words_order >= since else ""
    request = item.content_as(Request)
    if words != request.words:
        request.words = words
        item.content = request
        batch.save(item)
