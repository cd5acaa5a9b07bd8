"""Raw events of both versions, through their translators and into the database."""

import json

import pytest

from inbox.models import ChildBinding, Entry
from inbox.sources.opencode.v1 import stream as stream1
from inbox.sources.opencode.v2 import stream as stream2

pytest_plugins = ["tests.world"]

PARENT, CHILD = "ses_parent", "ses_child"


class Stream:
    def __init__(self, world):
        self.world, self.translate = world, self.module.Translator({})

    def send(self, *raw):
        self.world.tell(*(event for text in raw for event in self.translate(text)))


class Two(Stream):
    module, child_key = stream2, "sessionID"

    def raw(self, type, **data):
        return json.dumps({"type": type, "data": data})

    def tool(self, type, session=PARENT, message="msg_1", call="call_1", **data):
        return self.raw(f"session.tool.{type}", sessionID=session, assistantMessageID=message, id=call, **data)

    def created(self, id, parent=None):
        place = {"projectID": "p", "location": {"directory": "/shop"}}
        return self.raw("session.created", sessionID=id, parentID=parent, title=id, **place)

    def busy(self, id):
        return self.raw("session.execution.started", sessionID=id)

    def called(self, input=None, **where):
        return self.tool("input.started", name="task", **where), self.tool("called", input=input or {}, **where)

    def progress(self, metadata, **where):
        return self.tool("progress", metadata=metadata, **where)

    def finished(self, metadata, **where):
        return self.tool("success", content=[{"type": "text", "text": "done"}], metadata=metadata, **where)

    def asked(self, id, metadata):
        return self.raw("permission.asked", sessionID=id, id="per_1", action="bash", resources=[], metadata=metadata)


class One(Stream):
    module, child_key = stream1, "sessionId"

    def raw(self, type, **data):
        return json.dumps({"payload": {"type": type, "properties": data}})

    def tool(self, status, session=PARENT, message="msg_1", call="call_1", **state):
        part = {"type": "tool", "tool": "task", "sessionID": session, "messageID": message, "callID": call}
        state = {"status": status, "input": {}} | state
        return self.raw("message.part.updated", sessionID=session, part=part | {"state": state})

    def created(self, id, parent=None):
        info = {"id": id, "parentID": parent, "title": id, "projectID": "p", "directory": "/shop"}
        return self.raw("session.created", sessionID=id, info=info | {"time": {"created": 1, "updated": 1}})

    def busy(self, id):
        return self.raw("session.status", sessionID=id, status={"type": "busy"})

    def called(self, input=None, **where):
        return self.tool("pending", **where), self.tool("running", input=input or {}, **where)

    def progress(self, metadata, **where):
        return self.tool("running", metadata=metadata, **where)

    def finished(self, metadata, **where):
        return self.tool("completed", output="done", metadata=metadata, **where)

    def asked(self, id, metadata):
        return self.raw("permission.asked", sessionID=id, id="per_1", permission="bash", patterns=[], metadata=metadata)


def delegating(stream):
    stream.send(stream.created(PARENT), stream.busy(PARENT), *stream.called())
    return stream


@pytest.fixture(params=[One, Two])
def stream(request, world):
    return delegating(request.param(world))


@pytest.fixture(params=["1-progress", "1-finished", "2-delegated", "2-progress", "2-finished"])
def signal(request, world):
    """A stream with a running call, and one way in which it can name a child."""
    version, name = request.param.split("-")
    stream = delegating({"1": One, "2": Two}[version](world))

    def bind(child=CHILD, **where):
        if name == "delegated":
            stream.send(stream.tool(name, childSessionID=child, **where))
        else:
            stream.send(getattr(stream, name)({stream.child_key: child}, **where))

    return stream, bind


def bindings():
    return dict(ChildBinding.objects.values_list("call_id", "child_id"))


BOUND = {f"{PARENT}/msg_1/call_1": CHILD}


def test_each_signal_binds_before_the_child_is_known(signal, world):
    stream, bind = signal
    bind()
    assert bindings() == BOUND
    stream.send(stream.created(CHILD, PARENT))
    assert (bindings(), world.session(CHILD).root_id) == (BOUND, PARENT)


def test_a_second_signal_changes_nothing(signal, world):
    _, bind = signal
    bind()
    before = list(Entry.objects.exclude(kind="title").values())
    bind()
    bind("ses_other")
    assert list(Entry.objects.exclude(kind="title").values()) == before


def test_a_continued_child_is_bound_to_each_of_its_calls(signal):
    stream, bind = signal
    bind()
    stream.send(stream.finished({}), *stream.called(message="msg_2"))
    bind(message="msg_2")
    assert bindings() == BOUND | {f"{PARENT}/msg_2/call_1": CHILD}


@pytest.mark.parametrize("where", [{"session": "ses_other"}, {"message": "msg_2"}, {"call": "call_2"}], ids=str)
def test_a_signal_for_another_call_leaves_this_one_unbound(signal, world, where):
    signal[1](**where)
    assert world.entry(PARENT, "msg_1/call_1").child_id == ""


def test_progress_does_not_bind_a_settled_call(stream, world):
    stream.send(stream.finished({}), stream.progress({stream.child_key: CHILD}))
    assert (bindings(), world.entry(PARENT, "msg_1/call_1").status) == ({}, "completed")


def test_delegation_binds_no_call_that_has_settled_or_never_began(world):
    stream = delegating(Two(world))
    stream.send(stream.finished({}), *(stream.tool("delegated", call=c, childSessionID=CHILD) for c in ("call_1", "x")))
    assert (bindings(), Entry.objects.exclude(kind="title").count()) == ({}, 1)


@pytest.mark.parametrize("metadata", ["ses_text", ["ses_list"], None, 7])
def test_a_child_heard_of_late_joins_its_tree_with_nothing_dropped(stream, world, metadata, caplog):
    stream.send(stream.busy(CHILD), *stream.called({"command": "ls"}, session=CHILD))
    stream.send(stream.progress(metadata, session=CHILD), stream.finished(metadata, session=CHILD))
    stream.send(stream.asked(CHILD, metadata))
    stream.send(stream.created(CHILD, PARENT))
    call = world.entry(CHILD, "msg_1/call_1")
    assert (call.status, call.input, call.text, call.child_id) == ("completed", {"command": "ls"}, "done", "")
    assert (world.session(CHILD).parent_id, world.session(PARENT).tree_state) == (PARENT, "waiting")
    assert not caplog.records


def test_a_malformed_event_is_logged_and_costs_no_other(stream, world, caplog):
    malformed = ["", "{", "[]", "null", "[" * 100_000, stream.raw("permission.asked"), stream.created("../x")]
    stream.send(stream.created("ses_a"), *malformed, stream.raw("never.stamp.of"), stream.created("ses_b"))
    assert [world.session(id).title for id in ("ses_a", "ses_b")] == ["ses_a", "ses_b"]
    assert len(caplog.records) == len(malformed)


@pytest.mark.parametrize(
    ("written", "stored"), [(r'"a\u0000"', "a\u2400"), (r'"\ud83d"', "\ufffd"), ("NaN", None), ("1e999", None)]
)
def test_a_value_that_no_database_takes_is_replaced(stream, world, written, stored):
    stream.send(*(raw.replace('"VALUE"', written) for raw in stream.called({"x": "VALUE"}, call="call_2")))
    assert world.entry(PARENT, "msg_1/call_2").input == {"x": stored}
