"""OpenCode 1.19.5 answers 400 for a directory's permissions while one is for a `glob` or `grep` with no path."""

from tests.rig.model import call
from tests.rig.wait import until


def test_cards_and_grants_outlast_a_restart_while_the_list_is_refused(new_opencode, new_site):
    oc = new_opencode(1, config={"permission": {"glob": "ask", "bash": "ask"}})
    site = new_site(oc)
    searcher = oc.start("Search", call("glob", pattern="*.toml"))
    [search] = site.wait_inbox()
    oc.start("Count", oc.shell("echo x >> count"), oc.shell("echo x >> count"))
    [command] = [item for item in site.wait_inbox(2) if item["id"] != search["id"]]

    site.restart()
    until(lambda: "OpenCode answered 400" in site.log)
    assert len(site.inbox()) == 2

    site.decide(command, "allow_call")
    count = oc.directory / "count"
    until(lambda: count.exists() and count.read_text() == "x\nx\n")
    site.decide(search, "allow")
    site.wait_state(searcher, "idle")
