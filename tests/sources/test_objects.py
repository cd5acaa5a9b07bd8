"""What real models and people put into a session, in the shapes that real servers give."""

import json
from unittest.mock import Mock

import pytest

from inbox.events import EntrySeen, TranscriptOutdated
from inbox.sources import Decision, Ref
from inbox.sources.opencode.v1 import objects as objects1
from inbox.sources.opencode.v1.source import OpenCode1
from inbox.sources.opencode.v2 import objects as objects2
from inbox.sources.opencode.v2.source import OpenCode2
from inbox.sources.opencode.v2.stream import Translator
from tests.sources.test_streams import PARENT, One, Two

pytest_plugins = ["tests.world"]

SENT = {"id": "msg_1", "sessionID": PARENT, "time": {"created": 5}}
STEP = SENT | {"role": "assistant", "providerID": "p", "modelID": "m"}
FORM = {"id": "frm_1", "sessionID": "global", "title": "Sign in", "fields": [{"key": "name", "type": "string"}]}


def shown(events):
    return list({e.key: (e.key, e.kind, e.text) for e in events if isinstance(e, EntrySeen)}.values())


def streamed(stream, *raw):
    return shown(event for text in raw for event in stream.translate(text))


def test_thoughts_and_texts_of_one_step_have_the_same_keys_in_stream_and_snapshot():
    two, parts = Two(None), [("reasoning", 0, "Hm"), ("text", 0, "Before"), ("reasoning", 1, "So"), ("text", 1, "End")]
    where = {"sessionID": PARENT, "assistantMessageID": "msg_1"}
    raw = [two.raw(f"session.{type}.ended", ordinal=ordinal, text=text, **where) for type, ordinal, text in parts]
    body = SENT | {"type": "assistant", "content": [{"type": type, "text": text} for type, _, text in parts]}
    assert streamed(two, *raw) == shown(objects2.message(PARENT, body, newest=False))[1:]


def test_an_attachment_is_named_on_version_1():
    one, info = One(None), SENT | {"role": "user"}
    part = {"id": "prt_1", "sessionID": PARENT, "messageID": "msg_1", "type": "file", "mime": "image/png"}
    raw = (
        one.raw("message.updated", sessionID=PARENT, info=info),
        one.raw("message.part.updated", sessionID=PARENT, part=part),
    )
    stored = shown(objects1.message({"info": info, "parts": [part]}, newest=False))
    assert streamed(one, *raw) == stored == [("msg_1/prt_1", "note", "Attached: image/png")]


def test_an_attachment_is_named_on_version_2():
    two, payload = Two(None), {"text": "Look", "files": [{"mime": "image/png", "name": "cart.png"}]}
    where = {"sessionID": PARENT, "inboxID": "msg_1"}
    raw = (
        two.raw("session.inbox.enqueued", item={"type": "user", "payload": payload}, **where),
        two.raw("session.inbox.delivered", **where),
    )
    stored = shown(objects2.message(PARENT, SENT | payload | {"type": "user"}, newest=False))
    assert streamed(two, *raw) == stored
    assert stored == [("msg_1", "prompt", "Look"), ("msg_1/file-0", "note", "Attached: cart.png")]


@pytest.mark.parametrize(
    ("types", "time", "state"),
    [
        pytest.param(["tool"], {"completed": 6}, "idle", id="a command"),
        pytest.param(["tool"], {}, "stopped", id="a command cut off"),
        pytest.param([], {"completed": 6}, "stopped", id="interrupted between retries"),
        pytest.param(["step-start", "tool"], {"completed": 6}, "stopped", id="a model's call"),
    ],
)
def test_of_steps_with_no_finish_only_a_persons_whole_shell_command_ends_well(types, time, state):
    one, info = One(None), STEP | {"time": {"created": 5} | time}
    call = {"tool": "bash", "callID": "call_1", "state": {"status": "completed", "input": {}}}
    parts = [call | {"type": type, "sessionID": PARENT, "messageID": "msg_1"} for type in types]
    one.translate(one.raw("message.updated", sessionID=PARENT, info=info))
    for part in parts:
        one.translate(one.raw("message.part.updated", sessionID=PARENT, part=part))
    stamped_events = one.translate(one.raw("session.status", sessionID=PARENT, status={"type": "idle"}))
    stored = OpenCode1(Mock(call=Mock(return_value=[{"info": info, "parts": parts}]))).ending(PARENT)
    assert (stamped_events[0].state, stored[0].state) == (state, state)


@pytest.mark.parametrize(
    ("event", "fields", "entry"),
    [
        ("ended", {"status": "completed", "summary": "Done"}, ("msg_1", "note", "Compacted to this summary:\nDone")),
        ("failed", {"status": "failed", "error": {"message": "Too long"}}, ("msg_1/error", "error", "Too long")),
    ],
)
def test_a_compaction_is_fetched_and_shows_how_it_ended(event, fields, entry):
    two = Two(None)
    assert two.translate(two.raw(f"session.compaction.{event}", sessionID=PARENT)) == [
        TranscriptOutdated(session=PARENT)
    ]
    assert shown(objects2.message(PARENT, SENT | fields | {"type": "compaction"}, newest=False)) == [entry]


def test_a_field_with_no_options_can_always_be_typed_into():
    assert objects2.question({"key": "name", "type": "string", "custom": False}).custom


def test_a_session_with_no_title_is_known(world):
    two = Two(world)
    two.send(two.raw("session.created", sessionID=PARENT, projectID="p", location={"directory": "/shop"}))
    assert (world.session(PARENT).known, world.session(PARENT).name) == (True, "Untitled session")


def test_a_form_with_no_session_stands_as_its_own_and_is_answered_in_its_directory():
    raw = {"type": "form.created", "location": {"directory": "/shop"}, "data": {"form": FORM}}
    session, request = Translator({})(json.dumps(raw))
    assert (session.title, session.directory) == ("Sign in", "/shop")
    assert session.session == request.session == "frm_1"

    answers = {"/api/debug/location": [{"directory": "/shop"}], "/api/form": {"data": [FORM]}}
    client = Mock(call=Mock(side_effect=lambda method, path, *body, **query: answers.get(path)))
    source = OpenCode2(client)
    assert source.describe("frm_1") == [session]

    decision = Mock(Decision, kind="question", request="frm_1", action="answer")
    decision.questions, decision.answers = request.questions, [["Ada"]]
    source.reply(Ref("frm_1", "/shop"), decision)
    client.call.assert_called_with(
        "POST", "/api/session/global/form/frm_1/reply", {"answer": {"name": "Ada"}}, **{"location[directory]": "/shop"}
    )
