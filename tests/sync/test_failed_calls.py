"""Only a complete answer from OpenCode itself may end or complete anything."""

import re
from contextlib import suppress

import httpx2
import pytest

from inbox import sources
from inbox.control import backoff, prompts
from inbox.decisions import decide, replies
from inbox.items import Decision
from inbox.models import Message, Session
from inbox.refusals import NotTaken
from inbox.sources.opencode import client as opencode_client
from inbox.sources.opencode.v1.source import OpenCode1
from inbox.sync import backfill, mirror, outbox
from tests.rig.failures import FAILURES, JSON, Failure

pytest_plugins = ["tests.world"]


class FakeServer:
    """OpenCode 1 behind the real client. Each of two directories has a session that waits on a permission."""

    def __init__(self, failure):
        self.failure = failure
        self.failing = None
        self.pending = {"/a": ["per_a"], "/b": ["per_b"]}
        self.questions = {}
        self.calls = []

    def __call__(self, request):
        directory = request.url.params.get("directory", "")
        line = f"{request.method} {request.url.path} {directory}".strip()
        self.calls.append(line)
        if self.failing and re.search(self.failing, line):
            status, content_type, body = self.failure
            return httpx2.Response(status, content=body, headers={"Content-Type": content_type})
        match request.url.path.split("/")[1:]:
            case ["experimental", "session"]:
                answer = [self.info("ses_a"), self.info("ses_b")]
            case ["permission"]:
                about = {"sessionID": f"ses_{directory[-1]}", "permission": "bash", "patterns": [], "always": []}
                answer = [{"id": id, "metadata": {}} | about for id in self.pending[directory]]
            case ["session", "status"]:
                answer = {f"ses_{directory[-1]}": {"type": "busy"}} if self.pending[directory] else {}
            case ["session", id]:
                answer = self.info(id)
            case ["session", _, "message", _]:
                return httpx2.Response(404, json={"name": "NotFoundError", "data": {"message": "No such message."}})
            case ["question"]:
                answer = self.questions.get(directory, [])
            case ["session", _, "message"]:
                answer = []
            case _:
                answer = True
        return httpx2.Response(200, json=answer)

    def info(self, id):
        return {
            "id": id,
            "title": id,
            "directory": f"/{id[-1]}",
            "projectID": "p",
            "time": {"created": 1, "updated": 2},
        }

    def count(self, pattern):
        return sum(bool(re.search(pattern, line)) for line in self.calls)


@pytest.fixture(params=FAILURES)
def fake(request, world):
    return follow(world, FAILURES[request.param])


def follow(world, failure):
    server = FakeServer(failure)
    client = opencode_client.Client("http://opencode.invalid", "")
    client.http = httpx2.Client(**client.options, transport=httpx2.MockTransport(server))
    world.source = OpenCode1(client)
    mirror.catch_up(world.server)
    assert world.item("per_a").pending
    return server


@pytest.mark.parametrize("route", ["/permission", "/question", "/session/status"])
def test_a_directory_that_fails_keeps_its_cards_and_hides_no_other(world, fake, route):
    fake.failing, fake.pending["/b"] = f"GET {route} /a", []

    failures = mirror.catch_up(world.server)

    assert (world.item("per_a").state, world.session("ses_a").state) == ("pending", "waiting")
    assert (world.item("per_b").state, world.session("ses_b").state) == ("expired", "idle")
    assert failures


def test_a_session_whose_ending_cannot_be_read_is_not_deleted(world, fake):
    fake.failing, fake.pending["/a"] = "GET /session/ses_a", []
    assert mirror.catch_up(world.server)
    assert not world.session("ses_a").deleted


def test_a_transcript_that_fails_is_still_to_be_loaded(world, fake):
    fake.failing = "GET /session/ses_a/message"
    with suppress(sources.SourceError):
        backfill.load_transcript(world.server, world.session("ses_a"))
    assert world.session("ses_a").needs_transcript
    assert not world.session("ses_a").deleted
    Session.objects.update(active=True)
    assert [session.id for session in backfill.next_without_transcript(world.server, {"ses_a"})] == ["ses_b"]


def test_a_reply_whose_answer_fails_stays_claimed_and_is_sent_again(world, fake):
    fake.failing = "POST .*/reply"
    with pytest.raises(NotTaken, match="did not confirm"):
        decide.decide("per_a", "allow", "ada")
    fake.failing = None
    outbox.flush(world.server)
    assert world.item("per_a").outcome == "Allowed by ada."


def test_messages_to_a_session_that_fails_wait_in_order_and_hold_up_no_other(world, fake):
    first, second = (prompts.send_message("ses_a", text, "ada") for text in ("One", "Two"))
    other = prompts.send_message("ses_b", "Three", "ada")
    fake.failing = "POST /session/ses_a/"

    outbox.flush(world.server)

    states = dict(Message.objects.values_list("id", "state"))
    assert states == {first.id: "queued", second.id: "queued", other.id: "delivered"}
    assert fake.count("POST /session/ses_a/") == 1
    assert Message.objects.get(id=first.id).reason.startswith("it will be sent again.")
    fake.failing = None
    outbox.flush(world.server)
    assert set(Message.objects.values_list("state", "reason")) == {("delivered", "")}


def test_a_wake_that_fails_is_tried_again(world, fake):
    world.run("ses_a", "idle")
    Session.objects.update(needs_transcript=False, run_stamp=0)
    Message.objects.create(session_id="ses_a", text="Unread", state="delivered", delivered_at=1)
    fake.failing = "prompt_async"
    outbox.flush(world.server)
    fake.failing = None
    outbox.flush(world.server)
    outbox.flush(world.server)
    assert fake.count("prompt_async") == 2


def test_a_call_that_keeps_failing_is_tried_less_and_less_often(world, monkeypatch):
    world.start("a")
    prompts.send_message("a", "Hello", "ada")
    world.source.deliver.side_effect = sources.SourceError("OpenCode answered 500.", 500)
    pauses = backoff.Backoff()
    for second in range(64):
        monkeypatch.setattr(backoff, "monotonic", lambda second=second: second)
        outbox.flush(world.server, pauses)
    assert world.source.deliver.call_count == 9


@pytest.fixture
def refusing(world):
    """OpenCode 1.19.5 refuses its own list of permissions while it holds one for a `glob` or `grep` with no path."""
    return follow(world, Failure(400, JSON, b'{"name": "BadRequest", "data": {"message": "Expected JSON value"}}'))


def test_a_list_that_is_refused_expires_no_card_and_is_asked_for_again(world, refusing):
    refusing.failing = "GET /permission /a"
    failures = mirror.catch_up(world.server)
    assert (world.item("per_a").state, world.session("ses_a").state) == ("pending", "waiting")
    assert failures


def test_a_directory_that_cannot_be_loaded_runs_nothing_and_is_not_asked_again(world, refusing):
    refusing.failing = "GET .* /a"
    failures = mirror.catch_up(world.server)
    assert (world.item("per_a").state, failures) == ("expired", [])


def test_a_stored_decision_is_sent_although_the_list_is_refused(world, refusing):
    refusing.failing = "GET /permission"
    decide.claim("per_a", Decision(action="allow", by="ada"), [])
    replies.check_again("per_a")
    outbox.flush(world.server)
    assert (refusing.count("POST /permission/per_a/reply"), world.item("per_a").outcome) == (1, "Allowed by ada.")


def test_a_question_is_found_although_the_permissions_beside_it_are_refused(world, refusing):
    refusing.failing = "GET /permission /a"
    question = {"question": "Which port?", "header": "Port", "options": []}
    refusing.questions["/a"] = [{"id": "que_a", "sessionID": "ses_a", "questions": [question]}]
    mirror.catch_up(world.server)
    assert world.item("que_a").pending
