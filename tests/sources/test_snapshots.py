from unittest.mock import Mock

from inbox.events import StateSeen
from inbox.sources import Ref
from inbox.sources.opencode.v1.source import OpenCode1


def test_a_run_that_begins_during_a_snapshot_is_not_taken_for_one_that_was_cut_off():
    answers = {
        "/permission": iter([[]]),
        "/question": iter([[]]),
        "/session/status": iter([{}, {"ses_a": {"type": "busy"}}]),
        "/session/ses_a/message": iter([[{"info": {"role": "assistant", "time": {"created": 5}}}]]),
    }
    client = Mock(request=Mock(return_value=([], {})), call=lambda method, path, **query: next(answers[path]))

    snapshot = OpenCode1(client).live([Ref("ses_a", "/shop")], [])

    assert [event.state for event in snapshot.events if isinstance(event, StateSeen)] == ["working"]
