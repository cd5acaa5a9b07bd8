import pytest

from inbox import events, sources
from inbox.control import stopping
from inbox.sync import outbox

pytest_plugins = ["tests.world"]


@pytest.fixture
def send(world):
    world.change_source(add=[sources.Switching])
    world.start("a", agent="plan", model="rig/first")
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


@pytest.fixture
def deliver(world, send):
    def deliver(**choice):
        id = send(**choice).json()["id"]
        outbox.flush(world.server)
        world.tell(events.SessionSeen(session="a", **choice))
        return id

    return deliver


def withdraw(world, *ids):
    for id in ids:
        assert world.browser().post(f"/messages/{id}/withdraw/").status_code < 300
    outbox.flush(world.server)


def switches(world):
    return [call.args[1:] for call in world.source.switch.call_args_list]


def test_withdrawing_a_delivered_message_switches_back_once(world, deliver):
    withdraw(world, deliver(agent="build", model="rig/second"))
    outbox.flush(world.server)
    assert switches(world) == [("plan", "rig/first")]


def test_a_later_message_waits_until_the_session_has_switched_back(world, send, deliver):
    world.source.switch.side_effect = [sources.SourceError("It went silent.")] * 2 + [None]
    withdraw(world, deliver(agent="build"))
    send()
    outbox.flush(world.server)
    assert not world.source.deliver.called

    outbox.flush(world.server)
    assert switches(world) == [("plan", "")] * 3
    assert world.source.deliver.called


def test_a_later_choice_stands_until_it_is_withdrawn_too(world, deliver):
    first = deliver(agent="build", model="rig/second")
    second = deliver(agent="build")
    withdraw(world, first)
    assert switches(world) == [("", "rig/first")]
    withdraw(world, second)
    assert switches(world)[1:] == [("plan", "")]


def test_two_that_are_withdrawn_together_go_back_to_the_start(world, deliver):
    withdraw(world, deliver(agent="build"), deliver(agent="build"))
    assert switches(world) == [("plan", "")]


def test_a_switch_made_since_in_the_agents_own_app_stands(world, deliver):
    id = deliver(agent="build")
    world.tell(events.SessionSeen(session="a", agent="review"))
    withdraw(world, id)
    assert not switches(world)


def test_a_message_that_was_never_sent_has_nothing_to_undo(world, send):
    withdraw(world, send(agent="build").json()["id"])
    assert not switches(world)


@pytest.mark.parametrize("error", [sources.Rejected, sources.SourceError])
def test_a_delivery_that_is_refused_or_stopped_halfway_switches_back(world, deliver, error):
    world.source.deliver_with.side_effect = error("It took only the switch.")
    deliver(agent="build")
    stopping.stop("a", "owner")
    outbox.flush(world.server)
    assert switches(world) == [("plan", "")]
