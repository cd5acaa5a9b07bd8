from tests.rig.model import call
from tests.rig.wait import until


def test_a_parent_that_waits_on_a_review_needs_you_and_stop_ends_the_review(oc, talking):
    root = oc.start("Root", call("site_spawn", title="Helper", prompt="Count the orders"), call("site_wait"))
    (review,) = talking.wait_inbox()
    until(lambda: len(talking.tool_calls(root)) == 2)
    assert talking.session(root)["state"] == "waiting"

    talking.stop_session(root)
    assert talking.item(review)["state"] == "expired"
    talking.wait_state(root, "stopped")
    talking.send(root, "Forget that")
    until(lambda: "Forget that" in oc.model.shown(root) and "has expired" in oc.model.shown(root))
    oc.finish(root)
    assert oc.children(root) == []
