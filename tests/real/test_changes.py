"""What trees change on a real OpenCode, beside what git says."""

import os
import subprocess

import pytest
from playwright.sync_api import expect

from tests.real.test_undo import redo, undo_last_prompt
from tests.rig import config
from tests.rig.marks import on_version_2
from tests.rig.model import call
from tests.rig.wait import until

GPT = {"providerID": "rig", "id": "gpt-5"}
FILES = {"pkg/tax.py": "a = 1\nb = 2\nc = 3\nd = 4\n", "pkg/old.py": "x\ny\n", "list.txt": "1\n2\n3\n"}
PATCH = """*** Begin Patch
*** Update File: tax.py
*** Move to: lib/vat.py
@@
-b = 2
+b = 20
*** Add File: new.py
+x = 1
*** Delete File: old.py
*** Update File: ../README.md
@@
-# Read this
+# Read that
*** End Patch"""


def git(oc, *words):
    command = ["git", "-C", oc.directory, "-c", "user.name=rig", "-c", "user.email=rig@example.com", *words]
    environment = {"HOME": str(oc.home), "PATH": os.environ["PATH"]}
    return subprocess.run(command, check=True, env=environment, capture_output=True, text=True).stdout


def counts_by_git(oc):
    """A moved file is under its new path."""
    git(oc, "add", "--all")
    lines = git(oc, "diff", "--cached", "--numstat", "--find-renames").splitlines()
    rows = (line.replace("{tax.py => lib/vat.py}", "lib/vat.py").split("\t") for line in lines)
    return {path: (int(added), int(removed)) for added, removed, path in rows}


def changes(site, root):
    return {file["path"]: file for file in site.api.get(f"/api/trees/{root}/changes").json()["items"]}


@pytest.mark.long
@pytest.mark.parametrize("major", [1, 2], ids=["v1", "v2"])
def test_each_tree_lists_its_own_files_with_gits_counts(major, new_opencode, new_site, monkeypatch):
    monkeypatch.setitem(config.MODELS, "gpt-5", config.MODEL)
    oc = new_opencode(major, config={"snapshot" if major == 1 else "snapshots": True})
    (oc.directory / "pkg").mkdir()
    for path, text in FILES.items():
        (oc.directory / path).write_text(text)
    git(oc, "add", "--all")
    git(oc, "commit", "-m", "More files")
    worktree = oc.directory.with_name("shop-vat")
    git(oc, "worktree", "add", "-b", "vat", worktree)
    site = new_site(oc)
    hold = oc.shell("touch hold")

    subagent = oc.delegate("Child", oc.edit("README.md", "me", "this"), oc.write("list.txt", "1\ntwo\n3\n4\n"))
    failing = oc.edit("pkg/tax.py", "absent", "text")
    asking = oc.write("src/cart.py", "def total(prices):\n    return 0\n")
    first = oc.start("First", oc.write("notes.txt", "a\nb\n"), subagent, failing, oc.shell("date > log"), asking, hold)
    site.decide(site.wait_inbox(1, timeout=60)[0], "allow")
    until(lambda: "src/cart.py" in changes(site, first))
    patch = call("apply_patch" if major == 1 else "patch", patchText=PATCH)
    second = oc.start("Second", patch, hold, model=GPT, directory=oc.directory / "pkg")
    third = oc.start("Third", oc.edit("README.md", "me", "it"), hold, directory=worktree)
    holds = {item["session_id"]: item for item in site.wait_inbox(3, timeout=60)}
    until(lambda: changes(site, first)["list.txt"]["is_counted"], message="the overwrite to be compared")

    def listed(root):
        return {path: (file["change"], file["session_ids"]) for path, file in changes(site, root).items()}

    def collisions():
        files = [(root, file) for root in holds for file in changes(site, root).values()]
        return {(root, file["path"], *file["collides_with"]) for root, file in files if file["collides_with"]}

    child = oc.find("Child")
    of_first = {
        "README.md": ("modified", [child]),
        "list.txt": ("modified", [child]),
        "notes.txt": ("added", [first]),
        "src/cart.py": ("modified", [first]),
    }
    assert listed(first) == of_first
    assert listed(second) == {
        "README.md": ("modified", [second]),
        "pkg/lib/vat.py": ("moved", [second]),
        "pkg/new.py": ("added", [second]),
        "pkg/old.py": ("deleted", [second]),
    }
    assert listed(third) == {"README.md": ("modified", [third])}
    assert collisions() == {(first, "README.md", second), (second, "README.md", first)}
    files = changes(site, first) | changes(site, second)
    assert files["pkg/lib/vat.py"]["moved_from"] == "pkg/tax.py"
    everyones = site.api.get(f"/sessions/{second}/changes/checkout/").text
    assert all(f"<span>{path}</span>" in everyones for path in ("log", "notes.txt", "pkg/new.py"))
    ours = {path: (file["additions"], file["deletions"]) for path, file in files.items()}
    assert ours | {"log": (1, 0)} == counts_by_git(oc)

    site.decide(holds[first], "deny")
    oc.finish(first)
    until(lambda: not collisions())
    fork = oc.fork(first)
    until(lambda: site.api.get(f"/api/sessions/{fork}/tool-calls").json().get("count"))
    assert (listed(fork), listed(first)) == ({}, of_first)

    undo_last_prompt(oc, first)
    until(lambda: not listed(first))
    assert (oc.directory / "list.txt").read_text() == FILES["list.txt"]
    redo(oc, first)
    until(lambda: listed(first) == of_first)

    (plain := oc.home / "plain").mkdir()
    outside = oc.start("No repository", oc.write("a.txt", "a\n"), directory=plain)
    oc.finish(outside)
    until(lambda: site.api.get(f"/api/sessions/{outside}").is_success and list(listed(outside)) == ["a.txt"])
    assert "is not a repository" in site.api.get(f"/sessions/{outside}/changes/checkout/").text


@on_version_2
def test_one_click_shows_a_trees_diffs_and_they_stay_live(oc, site, browser):
    root = oc.start("Edit", oc.edit("README.md", "me", "this"))
    oc.finish(root)
    page = browser.open(site)
    page.get_by_role("link", name="1 file +1 −1").click()
    expect(page.locator("#file-diffs")).to_contain_text("# Read this")

    oc.prompt(root, oc.edit("README.md", "this", "that"), oc.write("notes.txt", "Brand new\n"))
    expect(page.locator("#file-diffs > *")).to_contain_text(["# Read that", "Brand new"])
    expect(page.get_by_role("heading", level=1)).to_have_text("Changes 2 files +3 −2")

    page.goto(f"/sessions/{root}/")
    expect(page.get_by_role("complementary", name="Changes")).to_contain_text("Brand new")
