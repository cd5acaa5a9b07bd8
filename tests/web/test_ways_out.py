import shlex

import pytest
from asgiref.sync import async_to_sync
from markdown_it import MarkdownIt

from inbox import events, export, sources
from inbox.models import Server
from inbox.web import checkouts
from inbox.web.views.ways_out import PieceByPiece

pytest_plugins = ["tests.world"]


def exported(world, id="a"):
    return world.browser("viewer").get(f"/sessions/{id}/export.md").getvalue().decode()


def test_every_session_is_exported_below_its_parent_with_every_entry(world, monkeypatch):
    monkeypatch.setattr(export, "ENTRIES_AT_ONCE", 2)
    for id, parent in (("a", None), ("b", "a"), ("c", "a"), ("d", "b")):
        world.start(id, parent)
    world.tell(*(events.EntrySeen(session="d", key=str(n), kind="text", text=f"Word {n}", at=5) for n in range(5)))

    lines = exported(world, "c").splitlines()

    assert [line for line in lines if line.startswith("#")] == ["# a", "## b", "## d", "## c"]
    assert [line for line in lines if "Word" in line] == [f"> Word {n}" for n in range(5)]


@pytest.mark.parametrize(
    "text", ["```\n# Fake", "````\n# Fake\n`````", "a\r# Fake", "<!--\n# Fake", "![a](http://a)", "\x1b[31m\x9b# Fake"]
)
def test_no_text_breaks_out_of_its_block(world, text):
    world.start("a", title=f"Title {text}")
    world.tell(*(events.EntrySeen(session="a", key=kind, kind=kind, text=text) for kind in ("prompt", "text", "error")))
    world.call("a", "call", name=text, input={"command": text}, text=text, status="completed")
    world.start("last", "a")

    document = exported(world)

    tokens = MarkdownIt().parse(document)
    assert [token.tag for token in tokens if token.type == "heading_open" and token.level == 0] == ["h1", "h2"]
    kinds = {each.type for token in tokens for each in (token, *(token.children or ()))}
    assert not kinds & {"html_block", "html_inline", "image"}
    assert not set(document) & set("\x1b\x9b\r")


def test_a_missing_transcript_is_loaded_or_said_to_be_missing(world):
    world.start("a")
    world.tell(events.TranscriptOutdated(session="a"))
    world.source.transcript.side_effect = sources.Unreachable("Nothing answers.")
    assert "could not be loaded" in exported(world)

    world.source.transcript.side_effect = [[[(1, events.EntrySeen(session="a", key="t", kind="text", text="Found"))]]]
    document = exported(world)
    assert "> Found" in document
    assert "could not be loaded" not in document


def test_a_piece_is_sent_before_the_next_is_made():
    pieces = iter(["one", "two"])

    async def first():
        return await anext(aiter(PieceByPiece(pieces)))

    assert async_to_sync(first)() == b"one"
    assert list(pieces) == ["two"]


@pytest.mark.parametrize("kind", ["opencode1", "opencode2"])
def test_the_ways_back_hold_no_password_and_are_quoted_for_a_shell(world, monkeypatch, kind):
    world.start("a", directory="/work/it's $(here)")
    Server.objects.update(kind=kind, password="hunter2")
    monkeypatch.setattr(sources, "connect", sources.registry.connect)

    link, command, _ = checkouts.ways_out(world.session("a"))

    assert link.startswith("http://opencode.invalid/")
    assert "hunter2" not in link + command
    assert shlex.split(command)[-2:] == ["--session", "a"]
    assert ("/work/it's $(here)" in shlex.split(command)) == (kind == "opencode1")


@pytest.mark.parametrize(
    ("folder", "is_offered"), [("/work/a b", True), ("/work\ntouch a\n", False), ("/work\x1b[201~", False)]
)
def test_a_folder_that_would_act_on_a_terminal_cannot_be_copied(world, folder, is_offered):
    world.start("a", directory=folder)
    assert ("Copy folder" in world.browser().get("/sessions/a/").text) == is_offered


@pytest.mark.parametrize(
    ("project", "checkout", "name"),
    [
        ("/w/shop", "/w/shop", ""),
        ("shop", "/w/shop", ""),
        ("/w/shop", "/w/vat", "vat"),
        ("/w/shop", "/b/shop", "b/shop"),
    ],
)
def test_a_worktree_is_named_only_if_it_is_not_the_projects_own_folder(project, checkout, name):
    assert checkouts.worktree(project, checkout) == name
