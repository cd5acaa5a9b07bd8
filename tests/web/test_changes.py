"""The page of a tree's changes, its pane, its link on a row, and the checkout's whole diff."""

import re

from inbox import events, limits, sources
from inbox.calls import CallDescription, FileChange
from inbox.client.files import file_change
from inbox.models import Server
from inbox.queries import changes, site
from inbox.web.live.page import Page
from tests.store.test_changed_files import ONE_LINE, edit, start
from tests.test_query_counts import count

pytest_plugins = ["tests.world"]

CHECKOUT = "/sessions/root/changes/checkout/"


def words(world, path):
    response = world.program().get(path)
    assert response.status_code == 200
    return " ".join(re.sub(r"<[^>]*>", "", response.text).split())


def frame_after(page, action):
    since = site.current().revision
    action()
    return page.since(since, *page.lanes)


def test_a_row_links_to_the_files_and_the_api_lists_them(world):
    start(world, "root")
    start(world, "child", "root")
    edit(world, "child", "1", **file_change("lib/<b>.py", "old\nsame\n", "new\nsame\nmore", "a.py"))

    assert 'href="/sessions/root/changes/"' in world.program().get("/").text
    for path in ("/", "/sessions/child/", "/sessions/root/changes/"):
        assert "1 file +2 −1" in words(world, path)
    page = words(world, "/sessions/child/changes/")
    assert all(text in page for text in ("a.py → lib/&lt;b&gt;.py", "more", "What a command changes is not listed"))
    [file] = world.program().get("/api/trees/child/changes").json()["items"]
    assert file == {
        **{"path": "lib/<b>.py", "change": "moved", "moved_from": "a.py", "additions": 2, "deletions": 1},
        **{"is_counted": True, "is_binary": False, "session_ids": ["child"], "collides_with": []},
    }


def test_each_edit_of_a_file_shows_its_own_diff(world):
    start(world, "root")
    for at, diff in enumerate(("@@ -1 +1 @@\n-a\n+first\n", "", "@@ -1 +1 @@\n-b\n+third\n"), 10):
        edit(world, "root", str(at), "a.txt", at=at, diff=diff)
    shown = words(world, f"/changed-files/{changes.of_tree('root').get().id}/")
    assert re.search("first.*reported no diff.*third", shown)


def test_the_page_takes_no_more_queries_for_more_files(world):
    start(world, "root")
    client = world.program()
    counts = set()
    for number in range(20):
        edit(world, "root", str(number), f"{number}.py")
        counts.add(count(lambda: client.get("/sessions/root/changes/")))
    assert len(counts) == 1


def test_an_update_draws_only_the_file_that_changed_and_drops_one_that_went(world):
    start(world, "root")
    start(world, "child", "root")
    edit(world, "root", "1", "a.py")
    edit(world, "root", "2", "b.py")
    for page in (Page("changes", "root"), Page("session", "child")):
        before = changes.of_tree("root").last()
        moved = {"change": "moved", "moved_from": before.path}
        frame = frame_after(page, lambda: edit(world, "root", page.name, f"{page.name}.py", **moved))  # noqa: B023
        after = changes.of_tree("root").last()
        assert [id for id in frame.parts if id.startswith("file-")] == [f"file-{after.id}"]
        assert {f"file-{before.id}", f"listed-{before.id}"} <= set(frame.drop)


def test_past_the_limit_a_live_page_lists_what_a_fresh_one_does(world, monkeypatch):
    monkeypatch.setattr(limits, "LISTED_FILES", 3)
    start(world, "root")
    page = Page("changes", "root")
    shown = set()
    steps = [*((path, None) for path in "cdefba"), ("y", "a"), ("z", "b"), ("a", "z")]
    for at, (path, source) in enumerate(steps, 10):
        since = site.current().revision
        edit(world, "root", str(at), path, at=at, change="moved" if source else "added", moved_from=source)
        frame = page.since(since, "trees")
        shown = {id for id in shown | frame.parts.keys() if id.startswith("file-")} - set(frame.drop)
        assert shown == {id for id in page.fresh().parts if id.startswith("file-")}


def test_the_card_of_a_later_edit_is_marked_while_the_other_tree_runs(world):
    start(world, "first")
    start(world, "later")
    asked = CallDescription(files=[FileChange(path="cart.py", diff=ONE_LINE)])
    world.tell(events.RequestSeen(session="later", id="asked", kind="permission", description=asked))

    edit(world, "first", "own", "own.py")
    assert "item-asked" not in frame_after(Page("inbox"), lambda: edit(world, "first", "other", "other.py")).parts
    frame = frame_after(Page("inbox"), lambda: edit(world, "first", "1", "cart.py"))
    assert "Collision" in frame.parts["item-asked"].html
    assert "first is running, and has changed cart.py too" in words(world, "/inbox/asked/")
    frame = frame_after(Page("inbox"), lambda: world.run("first", "idle"))
    assert "Collision" not in frame.parts["item-asked"].html


def test_a_binary_huge_deleted_or_overwritten_file_shows_plainly(world, monkeypatch):
    monkeypatch.setattr(limits, "STORED_DIFF", 5000)
    start(world, "root")
    edit(world, "root", "1", "binary", content="\u2400PNG", change="added")
    edit(world, "root", "2", "deleted", change="deleted", diff="@@ -1 +0,0 @@\n-farewell\n")
    edit(world, "root", "3", "huge", content="line\n" * 9000, change="added")
    edit(world, "root", "4", "overwritten", content="anew\n")

    binary, deleted, huge, overwritten = (f"/changed-files/{file.id}/" for file in changes.of_tree("root"))
    assert "A binary file" in words(world, binary)
    assert "farewell" in words(world, deleted)
    assert "only its start is shown" in words(world, huge)
    assert words(world, f"{huge}?file=1&after=400").startswith("401line")
    assert "did not report what it held before.1anew" in words(world, overwritten)
    assert "4 files +9000 −1" in words(world, "/sessions/root/changes/")


def test_the_whole_checkout_is_offered_only_where_its_source_has_it(world):
    start(world, "root")
    assert CHECKOUT not in world.program().get("/sessions/root/changes/").text
    assert "cannot do that" in words(world, CHECKOUT)

    world.change_source(add=[sources.CheckoutDiffs])
    assert CHECKOUT in world.program().get("/sessions/root/changes/").text
    world.source.checkout_diff.return_value = [FileChange(path="by_hand.py", diff=ONE_LINE)]
    assert "Everyone’s changes 1 file +1 −1" in words(world, CHECKOUT)
    [address] = re.findall(r'data-diffs="([^"]+)"', world.program().get(CHECKOUT).text)
    assert words(world, address) == "1old1new"

    world.source.checkout_diff.return_value = None
    assert "/shop is not a repository" in words(world, CHECKOUT)
    world.source.checkout_diff.side_effect = sources.Unreachable("Nothing answers.")
    assert "could not be fetched. Nothing answers." in words(world, CHECKOUT)
    Server.objects.update(followed=False)
    assert "is no longer followed" in words(world, CHECKOUT)


def test_the_line_of_an_edit_has_its_counts_unless_the_old_text_is_unknown(world):
    start(world, "root")
    edit(world, "root", "1", **file_change("a.py", "old\n", "new\nmore\n", None))
    edit(world, "root", "2", **file_change("b.py", "same\n", "same\nmore\n", None))
    edit(world, "root", "3", path="c.py", content="overwritten\n")

    lines = re.findall(r'<summary class="line.*?</summary>', world.program().get("/sessions/root/").text, re.DOTALL)
    assert [re.findall(r">([+−]\d+)<", line) for line in lines] == [["+2", "−1"], ["+1"], []]
