"""Cards say what a decision does in the words of the session's own source."""

from html import unescape

import pytest
from django.utils.html import strip_tags

from inbox import events, sources
from inbox.models import Server
from inbox.sources import registry

pytest_plugins = ["tests.world"]


def text_of(world, kind, path, monkeypatch):
    Server.objects.update(kind=kind)
    monkeypatch.setattr(sources, "connect", registry.connect)
    return " ".join(unescape(strip_tags(world.browser().get(path).text)).split())


@pytest.mark.parametrize(
    ("kind", "reach"),
    [
        ("opencode2", "every session of the project shop. OpenCode saves this, and keeps it after a restart."),
        ("opencode1", "every session in /shop/api, even those whose own rules deny it, until OpenCode restarts."),
        ("push", "this agent. The agent itself decides how far that reaches, and for how long."),
    ],
)
def test_always_says_how_far_it_reaches(world, monkeypatch, kind, reach):
    world.start("a", directory="/shop/api")
    world.ask("a", "per_1")

    assert f"for touch * in {reach}" in text_of(world, kind, "/inbox/per_1/always/", monkeypatch)


@pytest.mark.parametrize(("kind", "ends_turn"), [("opencode2", False), ("opencode1", True), ("push", False)])
def test_dismiss_says_if_it_ends_the_turn(world, monkeypatch, kind, ends_turn):
    world.start("a")
    world.tell(events.RequestSeen(session="a", id="que_1", kind="question", questions=[events.Question(text="Which?")]))

    text = text_of(world, kind, "/inbox/", monkeypatch)

    assert "Dismiss" in text
    assert ("Dismiss, ending its turn" in text) == ends_turn


def test_with_no_server_the_overview_says_how_to_start_each_kind(world):
    Server.objects.update(followed=False)

    text = " ".join(strip_tags(world.browser().get("/").text).split())

    assert "OpenCode 2 opencode or opencode service start OpenCode 1 opencode --port 4096 Its terminal" in text
