import pytest

from inbox import events, sources
from inbox.models import Server

pytest_plugins = ["tests.world"]


@pytest.fixture
def start(world):
    world.source.choices.return_value = sources.Choices([], [])
    world.source.create.side_effect = lambda folder, *_: events.SessionSeen(session="new", directory=folder, title="Go")
    return lambda folder, **more: world.program().post(
        "/api/sessions", {"project": folder, "text": "Go"} | more, "application/json"
    )


@pytest.mark.parametrize("typed", ["/work/a b", "  /work/a b/ ", '"/work/a b/"', "'/work/a b'\n", "“/work/a b”"])
def test_a_server_with_no_session_yet_takes_a_folder_however_it_was_pasted(start, typed):
    assert start(typed).json()["directory"] == "/work/a b"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (" ", "Type the folder"),
        ("~/shop", "Write ~/shop out in full"),
        ("~ann/shop", "~ann/shop is not a whole path"),
        ("shop", "shop is not a whole path"),
        ("/a" * 501, "at most 1,000"),
    ],
)
def test_what_is_no_whole_path_is_refused_before_the_server_is_asked(world, start, typed, cause):
    assert cause in start(typed).json()["detail"]
    assert not world.source.folder.called


@pytest.mark.parametrize(("typed", "folder"), [("~", "/home/ann"), ("'~/shop/'", "/home/ann/shop")])
def test_a_tilde_is_our_home_folder_on_the_server_of_this_machine(world, start, monkeypatch, typed, folder):
    monkeypatch.setenv("HOME", "/home/ann")
    local = world.add_server()
    Server.objects.filter(id=local.id).update(url="http://127.0.0.1:1")

    assert start(typed, server=world.server.id).status_code == 422
    assert start(typed).json()["directory"] == folder
    assert world.session("new").server_id == local.id


def test_a_missing_folder_is_refused_by_name(world, start):
    world.source.folder.side_effect = sources.Gone("No.")
    response = start("/work/nope")
    assert response.status_code == 404
    assert "/work/nope does not exist" in response.json()["detail"]
    assert not world.source.create.called


def test_among_several_servers_the_one_that_knows_the_folder_is_used(world, start):
    other = world.add_server()
    world.start("a", directory="/shop")
    world.tell(events.SessionSeen(session="b", title="b", project="/shop", checkout="/vat"), server=other)

    assert '<option value="/vat">' in world.browser().get("/new/").text
    assert "Several servers could have /vats" in start("/vats").json()["detail"]
    assert start("/vat", server=999).status_code == 404
    assert start("/vat/src").status_code == 200
    assert world.session("new").server_id == other.id
