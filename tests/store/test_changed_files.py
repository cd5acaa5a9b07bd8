"""A tree's changed files, their totals and their collisions, from events."""

import random

import pytest

from inbox import clock, events, sources
from inbox.calls import CallDescription, FileChange
from inbox.models import ChangedFile, FileEdit, Server, Session
from inbox.projection import edits
from inbox.queries import changes
from inbox.store import file_histories, file_sums
from inbox.store.batch import writing
from inbox.sync import overwrites
from inbox.upkeep.pruning import prune

pytest_plugins = ["tests.world"]

ONE_LINE = "@@ -1 +1 @@\n-old\n+new\n"


def start(world, id, parent=None, checkout="/shop", **about):
    world.start(id, parent, **{"directory": checkout, "checkout": checkout, "created_at": 1} | about)


def edit(world, id, key, path, status="completed", at=None, **file):
    file = file if "content" in file else {"diff": ONE_LINE} | file
    description = CallDescription(files=[FileChange(path=path, **file)])
    world.call(id, key, name="edit", input={}, description=description, status=status, at=at)


def listed(root):
    return {file.path: (file.change, file.additions, file.deletions) for file in changes.of_tree(root)}


def totals(world, root):
    session = world.session(root)
    return session.changed_files, session.additions, session.deletions


def colliding(root):
    return {file.path: file.collides_with for file in changes.of_tree(root) if file.rivals}


def test_only_completed_calls_count_and_a_repeat_adds_nothing(world):
    start(world, "root")
    for status in ("running", "failed", "interrupted", "completed", "completed"):
        edit(world, "root", status, f"{status}.py", status)
    assert listed("root") == {"completed.py": ("modified", 1, 1)}
    assert totals(world, "root") == (1, 1, 1)


def test_a_file_has_one_name_from_any_subfolder_and_credits_each_session(world):
    start(world, "root")
    start(world, "child", "root", directory="/shop/src")
    edit(world, "root", "1", "src/cart.py", at=10)
    edit(world, "child", "2", "./cart.py", at=20)
    edit(world, "child", "3", "../../notes.txt", at=30)
    assert listed("root") == {"src/cart.py": ("modified", 2, 2), "/notes.txt": ("modified", 1, 1)}
    assert changes.of_tree("root").get(path="src/cart.py").session_ids == ["root", "child"]


def test_windows_paths_are_relative_to_the_checkout_too(world):
    start(world, "root", checkout="C:\\shop")
    edit(world, "root", "1", "C:\\shop\\src\\cart.py")
    edit(world, "root", "2", "src\\cart.py")
    assert listed("root") == {"src/cart.py": ("modified", 2, 2)}


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ("added a, modified a", ("a", "added", "")),
        ("added a, moved b a", ("b", "added", "")),
        ("modified a, moved b a, moved c b, modified c", ("c", "moved", "a")),
        ("moved b a, moved a b", ("a", "modified", "")),
        ("moved b a, deleted b", ("b", "deleted", "a")),
        ("deleted a, added a", ("a", "modified", "")),
    ],
)
def test_a_file_is_followed_whatever_order_its_edits_arrive_in(world, steps, expected):
    start(world, "root")
    for number, step in reversed(list(enumerate(steps.split(", "), 10))):
        change, path, *source = step.split()
        edit(world, "root", str(number), path, at=number, change=change, moved_from=source[0] if source else None)
    assert [(file.path, file.change, file.moved_from) for file in changes.of_tree("root")] == [expected]


def test_a_fork_is_not_credited_with_the_calls_that_it_copied(world):
    # A copy may be dated by when it was made, but it keeps the time at which the call ended.
    world.call("fork", "copied", status="completed", diff=f"--- a.py\n+++ a.py\n{ONE_LINE}", at=21, ended_at=10)
    start(world, "fork", created_at=20)
    edit(world, "fork", "own", "b.py", at=30)
    assert list(listed("fork")) == ["b.py"]


def test_changes_follow_a_late_parent_outlive_pruning_and_go_with_their_session(world):
    start(world, "child")
    edit(world, "child", "1", "a.py", at=10)
    start(world, "root")
    world.tell(events.SessionSeen(session="child", parent="root"))
    assert (totals(world, "root"), totals(world, "child"), listed("child")) == ((1, 1, 1), (0, 0, 0), {})

    world.run("child", "idle")
    world.run("root", "idle")
    assert prune(-1) == (2, 1)
    assert FileEdit.objects.get().diff == ONE_LINE
    edit(world, "child", "1", "a.py", at=10)
    assert totals(world, "root") == (1, 1, 1)

    world.tell(events.SessionDeleted(session="child"))
    assert (totals(world, "root"), listed("root"), FileEdit.objects.count()) == ((0, 0, 0), {}, 0)


@pytest.mark.parametrize("keeps_files", [False, True])
def test_an_undo_takes_edits_off_the_list_only_if_it_put_the_files_back(world, keeps_files):
    start(world, "root")
    start(world, "child", "root")
    edit(world, "root", "first", "kept.py", at=10)
    edit(world, "root", "second", "own.py", at=20)
    world.call("root", "third", status="completed", child="child", at=30, ended_at=50)
    edit(world, "child", "1", "delegated.py", at=40)

    world.tell(events.SessionSeen(session="root", undone_from="second", undo_keeps_files=keeps_files))
    assert list(listed("root")) == (["delegated.py", "kept.py", "own.py"] if keeps_files else ["kept.py"])
    world.tell(events.SessionSeen(session="root", undone_from=""))
    assert totals(world, "root") == (3, 3, 3)


def test_two_running_trees_collide_until_one_ends(world):
    for id in ("one", "two"):
        start(world, id)
    start(world, "worktree", checkout="/shop-vat")
    edit(world, "one", "1", "cart.py")
    edit(world, "one", "2", "own.py")
    edit(world, "worktree", "1", "cart.py")
    assert not colliding("one")

    edit(world, "two", "1", "basket.py", change="moved", moved_from="cart.py")
    assert (colliding("one"), colliding("two")) == ({"cart.py": ["two"]}, {"basket.py": ["one"]})
    assert dict(Session.objects.values_list("id", "colliding_files")) == {"one": 1, "two": 1, "worktree": 0}

    world.run("two", "idle")
    assert not Session.objects.filter(colliding_files__gt=0)
    assert not any(file.rivals for file in ChangedFile.objects.all())
    world.run("two", "working")
    assert colliding("one") == {"cart.py": ["two"]}


def test_a_resumed_tree_does_not_collide_by_what_it_changed_before_the_other_began(world):
    def run(id, state, at):
        world.tell(events.StateSeen(session=id, state=state, at=at))

    for id in ("old", "new"):
        world.tell(events.SessionSeen(session=id, title=id, directory="/shop", created_at=1))
    run("old", "working", 10)
    edit(world, "old", "1", "cart.py", at=20)
    run("old", "idle", 30)
    run("new", "working", 40)
    run("old", "working", 50)
    asked = CallDescription(files=[FileChange(path="cart.py", diff=ONE_LINE)])
    world.tell(events.RequestSeen(session="new", id="asked", kind="permission", description=asked))
    edit(world, "new", "1", "cart.py", at=60)
    assert (colliding("old"), colliding("new")) == ({}, {})
    assert "Collision" not in world.program().get("/inbox/asked/").text

    edit(world, "old", "2", "cart.py", at=70)
    assert (colliding("old"), colliding("new")) == ({"cart.py": ["new"]}, {"cart.py": ["old"]})
    assert "Collision" in world.program().get("/inbox/asked/").text


def test_an_edit_sums_only_its_own_file(world, monkeypatch):
    start(world, "root")
    start(world, "child", "root")
    for number in range(10, 20):
        edit(world, "root", str(number), f"{number}.py", at=number)
    summed = []
    columns = file_histories.History.columns
    monkeypatch.setattr(file_histories.History, "columns", lambda *given: summed.append(given[0]) or columns(*given))
    edit(world, "child", "1", "12.py", at=30)
    assert [history.place.path for history in summed] == ["12.py"]
    assert totals(world, "root") == (10, 11, 11)


def test_an_edit_that_follows_the_others_of_its_file_reads_none_of_them(world, monkeypatch):
    start(world, "root")
    edit(world, "root", "1", "cart.py", at=10)
    monkeypatch.setattr(file_sums, "read", None)
    edit(world, "root", "2", "cart.py", at=20)
    assert totals(world, "root") == (1, 2, 2)


@pytest.mark.parametrize("in_order", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_edits_summed_as_they_arrive_equal_those_summed_at_once(world, seed, in_order):
    def stored():
        files = ChangedFile.objects.filter(gone=False).order_by("id")
        return (
            list(files.values_list("id", "origin", "change", "additions", "edit_ids", "rivals")),
            list(files.values_list("path", "moved_from", "deletions", "is_counted", "edited_at", "editors")),
            list(Session.objects.order_by("id").values_list("changed_files", "additions", "colliding_files")),
        )

    chance = random.Random(seed)
    start(world, "one")
    start(world, "child", "one")
    start(world, "two")
    for at in range(10, 70) if in_order else chance.sample(range(10, 100), 30):
        path, source = chance.sample("abcdefgh", 2)
        change = chance.choice(["added", "modified", "moved", "moved", "deleted"])
        file = {"change": change, "moved_from": source if change == "moved" else None}
        edit(world, chance.choice(["one", "child", "two"]), str(at), path, at=at, **file)
        as_they_arrived = stored()
        # A new date of creation has the whole tree summed again.
        with writing() as batch:
            for session in batch.adopt(Session.objects.all()):
                session.created_at = 3 - session.created_at
                batch.save(session)
        assert stored() == as_they_arrived


def test_one_path_on_two_machines_does_not_collide(world):
    start(world, "here")
    edit(world, "here", "1", "cart.py")
    with writing() as batch:
        batch.save(elsewhere := Server(origin="flag", url="http://other.invalid", up=True))
    world.server = elsewhere
    start(world, "there")
    edit(world, "there", "1", "cart.py")
    assert (totals(world, "there"), colliding("there")) == ((1, 1, 1), {})


def test_an_overwrite_takes_its_diff_from_its_request_and_keeps_it_when_loaded_again(world):
    start(world, "root")
    asked = CallDescription(files=[FileChange(path="/shop/a.py", diff=ONE_LINE)])
    world.tell(events.RequestSeen(session="root", id="asked", kind="permission", call="1", description=asked))
    edit(world, "root", "1", "a.py", content="new\n")
    edit(world, "root", "2", "b.py", content="one\ntwo", change="added")
    assert listed("root") == {"a.py": ("modified", 1, 1), "b.py": ("added", 2, 0)}


def test_an_overwrite_is_compared_with_the_last_commit_unless_the_file_has_changed_again(world):
    world.change_source(add=[sources.CheckoutDiffs])
    start(world, "root")
    edit(world, "root", "1", "same.py", at=clock.now() - 1)
    edit(world, "root", "2", "same.py", content="new\n")
    edit(world, "root", "3", "changed.py", content="other\n")
    world.source.checkout_diff.return_value = [FileChange(path=path, diff=ONE_LINE) for path in listed("root")]
    overwrites.compare_waiting(world.server)

    assert listed("root") == {"same.py": ("modified", 1, 1), "changed.py": ("modified", 0, 0)}
    assert [file.path for file in changes.of_tree("root") if not file.is_counted] == ["changed.py"]
    assert not FileEdit.objects.filter(awaits_comparison=True)


def test_the_calls_that_the_released_version_stored_are_listed(world):
    Server.objects.update(kind=sources.SERVER_KINDS[0].key)
    start(world, "root")
    patch = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n*** End Patch"
    diff = f"--- /shop/a.py\n+++ /shop/a.py\n{ONE_LINE}"
    written = {"input": {"path": "new.py", "content": "1\n2\n"}, "text": "Created file successfully: new.py"}
    world.call("root", "1", name="patch", status="completed", input={"patchText": patch}, diff=diff)
    world.call("root", "2", name="write", status="completed", **written)
    world.call("root", "3", status="completed")
    FileEdit.objects.all().delete()
    ChangedFile.objects.all().delete()
    Session.objects.update(has_edits=False, changed_files=0, additions=0, deletions=0, edits_unlisted=True)

    assert edits.list_some_earlier()
    assert not edits.list_some_earlier()
    assert listed("root") == {"b.py": ("moved", 1, 1), "new.py": ("added", 2, 0)}
