import html
import re

from django.utils.html import strip_tags

from tests.rig.model import call
from tests.rig.wait import until

PLUGIN = ".config/opencode/plugins/sessionsite.js"


def own_id_reply(oc, directory):
    """What a new session reads on asking for its id, with that id written as ME."""
    session = oc.start("Who", call("site_get_current_session_id"), directory=directory)
    oc.finish(session)
    return oc.model.shown(session).replace(session, "ME")


def wait_working(oc, directory):
    until(lambda: "Your session id is ME." in own_id_reply(oc, directory), 30)


def test_version_2_has_the_tools_everywhere_and_through_restarts_until_they_are_off(oc2, new_site):
    site = new_site(oc2)
    until(lambda: "Following OpenCode" in site.log)
    assert site.run("tools", "on") == "The agent tools are on."
    wait_working(oc2, oc2.directory)
    later = oc2.project("later")
    wait_working(oc2, later)

    site.restart()
    wait_working(oc2, oc2.directory)
    wait_working(oc2, later)
    oc2.kill()
    oc2.boot()
    wait_working(oc2, later)
    oc2.api("POST", "/api/location/reload", directory=later)
    wait_working(oc2, later)
    assert not (site.home / PLUGIN).exists()

    assert site.run("tools", "off") == "The agent tools are off."
    until(lambda: not oc2.has_tools(later))
    site.run("tools", "on")
    wait_working(oc2, later)


def test_version_1_gets_one_private_plugin_file_that_outlasts_a_restart_and_goes_when_off(oc1, new_site):
    site = new_site(oc1, env={"XDG_CONFIG_HOME": str(oc1.home / ".config")})
    plugin = oc1.home / PLUGIN
    until(lambda: "Following OpenCode" in site.log)
    assert not plugin.exists()
    try:
        assert f"{plugin}; restart OpenCode 1" in site.run("tools", "on")
        assert plugin.stat().st_mode & 0o777 == 0o600
        oc1.api("POST", "/global/dispose")
        wait_working(oc1, oc1.directory)
        site.restart()
        wait_working(oc1, oc1.directory)
    finally:
        said = site.run("tools", "off")
    assert f"Removed {plugin}" in said
    assert not plugin.exists()
    assert "Your session id is" not in own_id_reply(oc1, oc1.directory)

    site.run("tools", "on")
    try:
        oc1.api("POST", "/global/dispose")
        wait_working(oc1, oc1.directory)
    finally:
        site.run("tools", "off")


def test_version_1_on_another_machine_gets_the_tools_from_the_plugin_that_the_page_makes(oc1, new_site):
    # 127.1 is loopback to the network, and another machine to Sessionsite.
    env = {"SESSIONSITE_OPENCODE_PASSWORD": oc1.password or ""}
    site = new_site(oc1.url.replace("127.0.0.1", "127.1"), env=env, start=False)
    site.env["SESSIONSITE_URL"] = site.url.replace("127.0.0.1", "127.1")
    site.start()
    until(lambda: "Following OpenCode" in site.log)
    assert site.run("tools", "on") == "The agent tools are on."
    assert not (site.home / PLUGIN).exists()

    [address] = re.findall(r'"(/servers/\d+/plugin/)"', site.api.get("/settings/").text)
    plugin = oc1.home / PLUGIN
    plugin.parent.mkdir(parents=True, exist_ok=True)
    plugin.write_text(html.unescape(strip_tags(site.api.post(address).text)))
    try:
        oc1.api("POST", "/global/dispose")
        wait_working(oc1, oc1.directory)
    finally:
        plugin.unlink()
