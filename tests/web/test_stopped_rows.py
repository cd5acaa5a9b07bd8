"""A row says how its own session ended, whatever happened to the tree afterwards."""

from inbox.control import stopping

pytest_plugins = ["tests.world"]


def test_a_child_that_had_finished_does_not_read_stopped_once_its_tree_is(world):
    world.start("root")
    world.start("done", "root")
    world.start("busy", "root")
    world.run("done", "idle")
    stopping.stop("root", "ada")
    world.run("busy", "stopped")
    world.run("root", "stopped")

    def heading(id):
        page = world.browser().get(f"/sessions/{id}/").text
        return page.partition('<p class="doing state')[2].partition(">")[2].partition("<time")[0].strip()

    assert [heading(id) for id in ("root", "busy", "done")] == ["stopped by ada", "stopped by ada", "finished"]
