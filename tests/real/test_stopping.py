"""Stop, against the real servers' habit of waking a parent."""

from tests.rig.wait import until

OWN_RULE = {"action": "webfetch", "resource": "*", "effect": "deny"}


def test_no_tool_starts_after_stop_though_a_background_child_wakes_its_parent(oc2, new_site):
    site = new_site(oc2)
    writes = [oc2.write(f"after-{number}.txt", "late") for number in range(3)]
    child = oc2.delegate("Background", {"hold": "child"}, background=True)
    root = oc2.start("Root", child, {"say": "Started."}, *writes, permissions=[OWN_RULE])
    until(lambda: oc2.model.holding("child") and site.session(root)["last_words"] == "Started.")
    site.wait_state(root, "idle")

    assert site.stop_session(root).status_code == 200
    until(lambda: not oc2.running() and oc2.session(root)["permissions"] == [OWN_RULE])
    assert len(oc2.model.requests(root)) > 2
    assert not list(oc2.directory.glob("after-*"))

    oc2.prompt(root, oc2.write("later.txt", "asked for"))
    until((oc2.directory / "later.txt").exists)


def test_a_command_that_is_stopped_or_times_out_does_not_read_completed(oc1, new_site):
    site = new_site(oc1)
    root = oc1.start("Root", oc1.shell("sleep 600", timeout=100), oc1.shell("echo > began; sleep 600"))
    until((oc1.directory / "began").exists)
    site.wait_state(root, "working")
    site.stop_session(root)
    oc1.finish(root)
    until(lambda: "aborted" in site.tool_calls(root)[1]["output"])
    assert [call["status"] for call in site.tool_calls(root)] == ["failed", "interrupted"]


def test_stop_ends_a_background_command_and_its_end_starts_no_tool(oc2, new_site):
    site = new_site(oc2)
    command = oc2.shell("sleep 600", background=True)
    root = oc2.start("Root", command, {"say": "Started."}, *[oc2.write("after.txt", "late")] * 3)
    until(lambda: site.session(root)["last_words"] == "Started.")
    site.wait_state(root, "idle")

    assert site.stop_session(root).status_code == 200
    assert oc2.api("GET", "/api/shell", directory=oc2.directory)["data"] == []
    until(lambda: not oc2.running() and oc2.session(root)["permissions"] == [])
    assert not (oc2.directory / "after.txt").exists()
