"""Nothing is left running, waiting or on its way for a server that we no longer follow."""

import pytest
from django.urls import reverse

from inbox import events
from inbox.accounts import access
from inbox.control import prompts
from inbox.models import InboxItem, Server, Session, Token
from inbox.queries import inbox
from inbox.refusals import Conflict, Refusal
from inbox.sync import servers
from inbox.talk import messages, spawn, tool_access, tool_credentials
from inbox.workers.sweep import sweep_once

pytest_plugins = ["tests.world"]
WHY = "its server is no longer followed"


@pytest.fixture(autouse=True)
def sessions(world):
    """`a` and its child are on the server that goes, and `b` is on one that stays."""
    world.start("a")
    world.start("child", "a")
    world.other = world.add_server()
    seen = events.SessionSeen(session="b", title="b", project="/shop")
    world.tell(seen, events.StateSeen(session="b", state="working"), server=world.other)


def stop_following(world, server=None):
    response = world.browser().post(reverse("remove_server", args=[(server or world.server).id]))
    assert response.status_code == 200


def test_its_tools_are_taken_back_and_their_token_stops_working(world):
    secret, others = tool_credentials.issue(world.server), tool_credentials.issue(world.other)
    tool_access.switch(True)
    stop_following(world)
    assert access.find(secret, Token.Kind.TOOLS) is None
    assert access.find(others, Token.Kind.TOOLS)
    world.source.withdraw_tools.assert_called_once()


def test_its_trees_come_to_rest_and_say_why(world):
    world.call("child", "call")
    stop_following(world)
    for session in map(world.session, ("a", "child")):
        assert (session.active, session.tree_state, session.detail, session.your_turn) == (False, "stopped", WHY, False)
    assert world.entry("child", "call").status == "interrupted"
    assert world.session("b").state == "working"


def test_a_session_that_another_server_also_runs_goes_on(world):
    world.run("a", "working", server=world.other)
    world.run("a", "working")
    stop_following(world)
    assert (world.session("a").state, world.session("a").server_id) == ("working", world.other.id)


def test_every_card_from_or_for_its_sessions_expires(world):
    world.ask("child", "per_1")
    spawn.request(world.session("a"), "Help", "Count the orders")
    messages.ask("a", "b", "Which port?")
    messages.ask("b", "a", "Which host?")
    stop_following(world)
    assert [item.state for item in InboxItem.objects.all()] == ["expired"] * 4
    assert world.item("per_1").reason == WHY
    assert [message.state for message in world.messages("b", kind="ask")] == ["cancelled"]
    (note,) = world.messages("b", kind="note")
    assert "no longer followed" in note.text


def test_a_message_on_its_way_fails_with_the_reason_and_new_ones_are_refused(world):
    prompts.send_message("a", "Carry on", "owner")
    stop_following(world)
    assert [(message.state, message.reason) for message in world.messages("a")] == [("failed", WHY)]
    with pytest.raises(Conflict, match="no longer followed"):
        prompts.send_message("a", "Hello?", "owner")
    with pytest.raises(Refusal, match="no longer followed"):
        messages.ask("b", "a", "Which port?")


def test_what_its_idle_sessions_have_not_read_is_no_longer_offered_for_waking(world):
    world.allow("ask")
    messages.ask("a", "b", "Which port?")
    messages.answer("b", InboxItem.objects.get().id, "80")
    (answer,) = world.messages("a")
    world.tell(events.EntrySeen(session="a", key=answer.id, kind="note"))
    world.run("a", "idle")
    assert inbox.unread()
    stop_following(world)
    assert not inbox.unread()


def test_events_that_were_still_in_flight_leave_nothing_running(world):
    stop_following(world)
    world.run("a", "working")
    world.ask("a", "per_1")
    sweep_once()
    assert (world.session("a").active, world.item("per_1").state) == (False, "expired")


def test_following_it_again_brings_back_its_runs_and_requests(world):
    world.ask("child", "per_1")
    stop_following(world)
    Server.objects.filter(id=world.other.id).update(url="http://other.invalid")
    servers.found("page", world.server.url, "")
    world.run("child", "working")
    world.ask("child", "per_1")
    assert (world.session("a").tree_state, world.item("per_1").state) == ("waiting", "pending")


@pytest.mark.parametrize("how", ["stop following", "revoke its token"])
def test_an_agent_that_is_cut_off_loses_its_token_and_leaves_nothing_waiting(world, sessionsite, how):
    session = sessionsite.session("Release")
    request = session.request_approval("deploy")
    token = Token.objects.get(role="agent")
    if how == "stop following":
        stop_following(world, token.server)
    else:
        assert sessionsite.browser.post(reverse("revoke_token", args=[token.id])).status_code == 200
    assert Token.objects.get(id=token.id).revoked_at
    assert (world.item(request.id).state, Session.objects.get(id=session.id).active) == ("expired", False)
