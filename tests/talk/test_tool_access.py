"""The tools' switch, and the tokens that go with it."""

import pytest

from inbox import sources
from inbox.models import Server, Site, Token
from inbox.sources.opencode.v1 import plugin
from inbox.store import changes
from inbox.talk import tool_access, tool_credentials, tool_plugins

pytest_plugins = ["tests.world"]


@pytest.fixture
def local_server(world, settings, tmp_path):
    """An OpenCode 1 on this machine, which gets the tools from a plugin file."""
    settings.OPENCODE_FOLDER = tmp_path
    world.change_source(remove=[sources.ToolRegistration])
    Server.objects.update(url="http://127.0.0.1:1", kind="opencode1")
    return Server.objects.get()


def tokens_in_force():
    return Token.objects.filter(kind="tools", revoked_at=0)


def test_revoking_a_tools_token_turns_the_tools_off_and_no_new_one_is_made(world, local_server):
    browser = world.browser()
    tool_access.switch(True)
    assert "Revoke, and turn the tools off" in browser.get("/access/").text

    assert browser.post(f"/access/{tokens_in_force().get().id}/revoke/").status_code == 200
    tool_access.register(local_server, set())

    assert "The tools are <b>off</b>" in browser.get("/settings/").text
    assert not tokens_in_force()
    assert not plugin.path().exists()


def test_two_workers_that_find_the_plugin_missing_make_one_token_between_them(local_server, monkeypatch):
    Site.objects.update_or_create(id=1, defaults={"tools": "on"})
    read_file = plugin.secrets

    def read_and_be_overtaken():
        monkeypatch.setattr(plugin, "secrets", read_file)
        stale = read_file()
        tool_access.register(local_server, set())
        return stale

    monkeypatch.setattr(plugin, "secrets", read_and_be_overtaken)
    tool_access.register(local_server, set())

    assert tokens_in_force().count() == 1
    assert tool_credentials.belongs(plugin.secrets()["1"], local_server)


def test_the_switch_asks_for_a_restart_however_soon_the_worker_hears_of_it(local_server, monkeypatch):
    stamped_events = []
    monkeypatch.setattr(changes, "wrote", lambda *write: stamped_events.append(tool_plugins.is_current(plugin)))

    assert "restart OpenCode 1" in tool_access.switch(True)
    tool_access.register(local_server, set())

    assert stamped_events == [True]
    assert tokens_in_force().count() == 1
