"""A form that comes again with the same key acts once."""

import pytest

from inbox import clock, events, sources
from inbox.control import prompts
from inbox.models import Submission
from inbox.web import submissions

pytest_plugins = ["tests.world"]


@pytest.fixture
def press(world):
    world.start("root")
    browser = world.browser()

    def post(path, key="first", **fields):
        return browser.post(path, fields, headers={"Idempotency-Key": key, "HX-Request": "true"})

    return post


def sent(world):
    return [message.text for message in world.messages("root")]


def test_a_repeat_gets_the_first_response_and_a_new_key_or_new_text_acts(world, press):
    first, repeat = (press("/sessions/root/messages/", text="Go on") for _ in range(2))
    assert repeat.status_code == 200
    assert repeat["HX-Trigger"] == first["HX-Trigger"]
    assert sent(world) == ["Go on"]

    press("/sessions/root/messages/", text="Wait")
    press("/sessions/root/messages/", key="second", text="Wait")
    assert sent(world) == ["Go on", "Wait", "Wait"]


def test_start_may_be_tried_again_after_a_refusal_and_a_repeat_leads_to_the_same_session(world, press):
    world.source.choices.return_value = sources.Choices(agents=[], models=[])
    created = [events.SessionSeen(session=id, project="/shop") for id in ("new", "newer")]
    world.source.create.side_effect = [sources.Unreachable("Nothing answers."), *created]

    refused, first, repeat = (press("/new/start/", folder="/shop", text="Go") for _ in range(3))
    assert refused.status_code == 502
    assert first["HX-Redirect"] == repeat["HX-Redirect"] == "/sessions/new/"
    assert world.source.create.call_count == 2


def test_a_form_that_a_crash_cut_off_is_not_carried_out_again_unasked(world, press, monkeypatch):
    def send_and_crash(*arguments, send=prompts.send_message):
        send(*arguments)
        raise RuntimeError

    monkeypatch.setattr(submissions, "WAIT_SECONDS", 0)
    with monkeypatch.context() as crashing, pytest.raises(RuntimeError):
        crashing.setattr(prompts, "send_message", send_and_crash)
        press("/sessions/root/messages/", text="Go on")

    repeat = press("/sessions/root/messages/", text="Go on")
    assert repeat.status_code == 409
    assert "may have been done" in repeat.text
    assert sent(world) == ["Go on"]


def test_stop_is_never_taken_for_a_repeat(world, press):
    press("/sessions/root/stop/")
    prompts.send_message("root", "Go on", "ada")
    assert not world.session("root").stopped_at
    press("/sessions/root/stop/")
    assert world.session("root").stopped_at


def test_old_forms_are_forgotten_and_none_is_stored_readable(world, press):
    press("/sessions/root/messages/", text="hunter2")
    assert "hunter2" not in str(list(Submission.objects.values()))
    Submission.objects.update(created_at=clock.now() - 2 * clock.DAY)
    press("/sessions/root/messages/", key="second", text="Go on")
    assert Submission.objects.count() == 1
