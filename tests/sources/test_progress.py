"""When a call began to run, and the events that are only a sign of life."""

import json

import pytest

from inbox.events import Progressed
from inbox.sources.opencode.v1 import objects as objects1
from inbox.sources.opencode.v1.stream import Translator as Translator1
from inbox.sources.opencode.v2 import objects as objects2
from inbox.sources.opencode.v2.stream import Translator as Translator2

CALL = {"sessionID": "ses_a", "assistantMessageID": "msg_1", "id": "call_1"}


def test_a_call_of_opencode_1_begins_when_its_part_says():
    state = {"status": "running", "input": {}, "time": {"start": 20}}
    part = {"type": "tool", "sessionID": "ses_a", "messageID": "msg_1", "callID": "c", "tool": "write", "state": state}
    assert [entry.started_at for entry in objects1.output(part, 1, 2)] == [20]


def test_a_call_of_opencode_2_begins_once_its_input_has_come():
    translate = Translator2({})
    translate(json.dumps({"type": "session.tool.input.started", "created": 1, "data": CALL | {"name": "write"}}))
    [streamed] = translate(json.dumps({"type": "session.tool.called", "created": 20, "data": CALL | {"input": {}}}))
    state, time = {"status": "running", "input": {}}, {"created": 1, "ran": 20}
    part = {"type": "tool", "id": "call_1", "name": "write", "state": state, "time": time}
    body = {"id": "msg_1", "type": "assistant", "time": {"created": 1}, "content": [part]}
    *_, fetched = objects2.message("ses_a", body, newest=True)
    assert streamed.started_at == fetched.started_at == 20


def test_a_model_that_thinks_on_opencode_1_makes_progress():
    delta = {"sessionID": "ses_a", "messageID": "msg_1", "partID": "prt_1", "field": "text", "delta": "Hm"}
    raw = json.dumps({"payload": {"type": "message.part.delta", "properties": delta}})
    assert Translator1({})(raw) == [Progressed(session="ses_a")]


@pytest.mark.parametrize("kind", ["reasoning", "tool.input", "compaction"])
def test_a_model_that_streams_on_opencode_2_makes_progress(kind):
    raw = json.dumps({"type": f"session.{kind}.delta", "data": CALL | {"delta": "Hm"}})
    assert Translator2({})(raw) == [Progressed(session="ses_a")]
