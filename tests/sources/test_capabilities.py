"""A source that can only run and reply is followed all the same, and no page offers what it cannot do."""

import asyncio

import pytest
from asgiref.sync import async_to_sync, sync_to_async

from inbox import clock, events, limits, sources
from inbox.items import Action
from inbox.items.alert import Subject
from inbox.lib import threads
from inbox.models import Server
from inbox.safeguards import alerts
from inbox.sources import capabilities, registry
from inbox.store.batch import writing
from inbox.sync import follow, outbox

pytest_plugins = ["tests.world"]

PROTOCOLS = [each for each in vars(capabilities).values() if getattr(each, "_is_runtime_protocol", False)]


@pytest.fixture
def bare(world):
    world.change_source(remove=PROTOCOLS)
    world.start("a")
    return world


@pytest.mark.parametrize("kind", sources.KINDS, ids=lambda kind: kind.key)
def test_a_source_inherits_just_the_protocols_whose_methods_it_has_written(kind):
    for protocol in PROTOCOLS:
        methods = {name: method for name, method in vars(protocol).items() if name[0] != "_"}
        written = {name for name in methods if getattr(kind.source_class, name, methods[name]) is not methods[name]}
        assert written == (set(methods) if protocol in kind.source_class.__mro__ else set()), protocol


def test_a_source_that_only_runs_and_replies_is_followed(world, monkeypatch):
    class Minimal(sources.ConnectedSource):
        name = "Minimal"

        async def run(self, sink):
            sink.opened()
            asked = events.RequestSeen(session="a", id="per_1", kind="permission", always=["*"])
            await sink.put((clock.stamp(), event) for event in (events.StateSeen(session="a", state="working"), asked))
            while not await sync_to_async(Server.objects.filter(up=True).exists)():
                await asyncio.sleep(0)
            raise sources.SourceError("It went away.")

        def reply(self, session, decision):
            replies.append(decision.action)

    replies = []
    world.source = Minimal()
    Server.objects.update(up=False)
    monkeypatch.setattr(threads, "inline", True)
    monkeypatch.setattr(registry, "probe", lambda *address: sources.Identity("opencode2", "1"))

    with pytest.raises(ExceptionGroup) as raised:
        async_to_sync(follow.connect)(world.server)

    assert [str(error) for error in raised.value.exceptions] == ["It went away."]
    assert "always" not in world.item("per_1").actions
    world.kit.decide("per_1", "allow")
    assert replies == ["allow"]


def test_a_sessions_page_offers_messages_and_stop_only_if_its_source_has_them(world):
    world.start("a")
    offers = ["Message this session", "Stop tree"]
    page = world.browser().get("/sessions/a/").text
    assert [offer for offer in offers if offer in page] == offers

    world.change_source(remove=[sources.Messages, sources.Stopping])

    page = world.browser().get("/sessions/a/").text
    assert [offer for offer in offers if offer in page] == []


@pytest.mark.parametrize(("takes", "followed"), [(True, True), (False, True), (True, False)])
def test_your_turn_has_a_reply_box_only_if_a_reply_can_be_sent(world, takes, followed):
    world.change_source(remove=[] if takes else [sources.Messages])
    world.start("a")
    world.run("a", "idle")
    Server.objects.update(followed=followed)

    page = world.browser().get("/").text

    assert "Your turn" in page
    assert ("Message this session" in page) == (takes and followed)


@pytest.mark.parametrize("takes", [True, False])
def test_a_stopped_subagent_has_resume_only_if_its_parent_takes_messages(world, takes):
    world.change_source(remove=[] if takes else [sources.Messages])
    world.start("a")
    world.call("a", "call")
    world.start("child", parent="a")
    world.tell(events.ChildBound(session="a", call="call", child="child"))
    world.run("child", "stopped")
    world.run("a", "stopped")

    assert ("Resume this subagent" in world.browser().get("/sessions/a/").text) == takes


def assert_offered_only_with(capability, world, item_id, action):
    def offers():
        [listed] = world.program().get("/api/inbox").json()["items"]
        return f'value="{action}"' in world.browser().get("/inbox/").text, action in listed["actions"]

    assert offers() == (True, True)

    world.change_source(remove=[capability])

    assert offers() == (False, False)
    response = world.program().post(f"/api/inbox/{item_id}/decide", {"action": action}, "application/json")
    assert "is not open" in response.json()["detail"]
    assert world.item(item_id).pending


def test_deny_and_stop_is_offered_only_if_the_source_can_stop(world):
    world.start("a")
    world.ask("a", "per_1")

    assert_offered_only_with(sources.Stopping, world, "per_1", "deny_and_stop")


@pytest.mark.parametrize(
    ("remedy", "capability"),
    [
        (Action.STOP, sources.Stopping),
        (Action.TELL, sources.Messages),
        (Action.RESUME, sources.Messages),
        (Action.RAISE, sources.Messages),
    ],
)
def test_an_alert_offers_its_remedy_only_if_the_source_can_carry_it_out(world, remedy, capability):
    world.start("a")
    with writing() as batch:
        alert = alerts.raise_alert(batch, batch.session("a"), Subject.STALLED, "It is stuck.", (remedy,))

    assert_offered_only_with(capability, world, alert.id, remedy.value)


@pytest.mark.parametrize(("action", "cause"), [("messages", "takes no messages"), ("stop", "cannot stop")])
def test_the_api_refuses_what_the_source_cannot_do_and_stores_nothing(bare, action, cause):
    response = bare.program().post(f"/api/sessions/a/{action}", {"text": "Hello"}, "application/json")

    assert (response.status_code, cause in response.json()["detail"]) == (409, True)
    assert not bare.messages("a")
    assert not bare.session("a").stopped_at


@pytest.mark.parametrize("recalls", [True, False])
def test_a_delivered_message_has_withdraw_only_if_its_source_can_recall_it(world, recalls):
    world.change_source(remove=[] if recalls else [sources.Recalling])
    world.start("a")
    world.program().post("/api/sessions/a/messages", {"text": "Hello"}, "application/json")
    assert "Withdraw" in world.browser().get("/sessions/a/").text

    outbox.flush(world.server)

    assert ("Withdraw" in world.browser().get("/sessions/a/").text) == recalls


@pytest.mark.parametrize("keeps", [True, False])
def test_a_cut_text_has_show_all_only_if_its_source_keeps_the_rest(world, keeps):
    world.change_source(remove=[] if keeps else [sources.Transcripts])
    world.start("a")
    world.tell(events.EntrySeen(session="a", key="t", kind="text", text="a " * limits.STORED_TEXT))

    assert ("Show all" in world.browser().get("/sessions/a/").text) == keeps
