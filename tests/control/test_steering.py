import pytest

from inbox import sources
from inbox.sync import outbox

pytest_plugins = ["tests.world"]


@pytest.fixture
def send(world):
    world.start("a", agent="plan")
    world.source.choices_for.return_value = sources.Choices(["build", "plan"], ["rig/second"])
    return lambda **body: world.program().post("/api/sessions/a/messages", {"text": "Go"} | body, "application/json")


def test_the_choice_is_stored_with_the_message_and_outlasts_a_failed_delivery(world, send):
    sent = send(agent=" Build ", model="rig/second").json()
    assert (sent["agent"], sent["model"]) == ("build", "rig/second")
    assert "switching to build, second" in world.browser().get("/sessions/a/").text
    assert not world.source.deliver_with.called

    world.source.deliver_with.side_effect = [sources.SourceError("It went silent."), None]
    for _ in range(3):
        outbox.flush(world.server)

    calls = [call.args[1:] for call in world.source.deliver_with.call_args_list]
    assert calls == [(sent["id"], "Go", "build", "rig/second")] * 2
    assert not world.source.deliver.called


def test_opening_a_page_or_choosing_nothing_asks_for_no_choices_and_changes_nothing(world, send):
    world.browser().get("/sessions/a/")
    world.browser().post("/sessions/a/messages/", {"text": "Go", "agent": "", "model": ""})
    send(agent=None, model=" ")
    outbox.flush(world.server)

    assert world.source.deliver.call_count == 2
    assert not world.source.choices_for.called
    assert not world.source.deliver_with.called


@pytest.mark.parametrize("field", ["agent", "model"])
def test_an_unknown_name_is_refused_and_nothing_is_sent(world, send, field):
    response = send(**{field: "biuld"})
    assert response.status_code == 422
    assert f"no such {field} as “biuld”" in response.json()["detail"]
    assert not world.messages("a")


def test_a_source_that_cannot_steer_refuses_a_choice(world, send):
    world.change_source(remove=[sources.Steering])
    assert send(agent="build").status_code == 409
    assert not world.messages("a")


def test_choices_that_cannot_be_listed_say_why_and_can_be_asked_for_again(world, send):
    world.source.choices_for.side_effect = sources.Unreachable("Nothing answers.")
    shown = world.browser().post("/sessions/a/choices/").text
    assert "Nothing answers." in shown
    assert 'hx-post="/sessions/a/choices/"' in shown
    assert send(agent="build").status_code == 502
