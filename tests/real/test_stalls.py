from tests.rig.wait import until


def test_a_command_that_prints_is_not_stalled_and_one_that_hangs_is_named(oc, new_site):
    site = new_site(oc, env={"SESSIONSITE_STALL_SECONDS": "3"})
    printing = oc.start("Printing", oc.shell("while true; do echo tick; sleep 0.3; done"))
    site.wait_state(printing, "working")
    until(lambda: any(call["input"] for call in site.tool_calls(printing)))
    # It starts later, so by the time that it is flagged the other one would have been.
    hung = oc.start("Hung", oc.shell("sleep 600"))

    def alerts():
        return {item["session_id"]: item["summary"] for item in site.inbox() if item["kind"] == "alert"}

    until(lambda: alerts().get(hung, "").endswith("call has made no progress for 3 s: sleep 600"))
    assert printing not in alerts()
