"""Each tool that can ask, on a real card: what it will do is all there."""

import json
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.rig import config
from tests.rig.model import call, together
from tests.rig.wait import until

MCP_SERVER = {"type": "local", "command": [sys.executable, str(Path(__file__).parents[1] / "rig/mcp_server.py")]}
GPT = {"providerID": "rig", "id": "gpt-5"}
PATCH = """*** Begin Patch
*** Update File: src/cart.py
*** Move to: .git/hooks/pre-commit
@@
-    return sum(prices)
+    return max(prices)
*** Add File: src/new.py
+x = 1
*** Delete File: README.md
*** End Patch"""
FILES = "src/cart.py → .git/hooks/pre-commit, src/new.py (added), README.md (deleted)"
TWO_DROPS = "await Promise.all([tools.db.drop({table: 'tmp_import'}), tools.db.drop({table: 'customers'})])"


def asking_settings(major):
    if major == 1:
        return {"permission": {"*": "ask", "question": "allow"}, "mcp": {"db": MCP_SERVER}}
    effects = {"*": "ask", "execute": "allow", "db_purge": "allow", "question": "allow"}
    rules = [{"action": action, "resource": "*", "effect": effect} for action, effect in effects.items()]
    return {"permissions": rules, "mcp": {"servers": {"db": MCP_SERVER}}}


def tools_and_words(oc):
    """Each step, by the words that its card, and no other, must hold."""
    path = "filePath" if oc.major == 1 else "path"
    steps = {
        ("ls -la", "workdir src"): oc.shell("ls -la", workdir="src"),
        ("added notes.txt +1",): oc.write("notes.txt", "a\n"),
        ("modified src/cart.py +1 −1", "return min(prices)"): oc.edit("src/cart.py", "sum", "min"),
        ("pattern *.toml", "path src"): call("glob", pattern="*.toml", path="src"),
        ("pattern needle", "include *.md"): call("grep", pattern="needle", path="src", include="*.md"),
        (f"{path} README.md", "limit 7"): call("read", **{path: "README.md"}, limit=7),
        ("Asks for external_directory", "outside.txt", "content far"): oc.write(oc.home / "outside.txt", "far"),
        ("url http://127.0.0.1:9/page",): call("webfetch", url="http://127.0.0.1:9/page", format="text", timeout=5),
        ("description Review", "general"): oc.delegate("Review"),
        ("Which database for orders?", "Storage"): call(
            "question", questions=[{"question": "Which database for orders?", "header": "Storage", "options": []}]
        ),
    }
    if oc.major == 1:
        return steps | {
            ("table customers", "db_drop"): call("db_drop", table="customers"),
            ("Buy milk",): call("todowrite", todos=[{"content": "Buy milk", "status": "pending", "priority": "low"}]),
            ("name customize-opencode",): call("skill", name="customize-opencode"),
        }
    return steps | {
        ("id report",): call("skill", id="report"),
        ("query cart totals",): call("websearch", query="cart totals"),
        ("Asks for db_drop table tmp_import",): call("execute", code=TWO_DROPS),
        ("Asks for db_drop table customers",): together(),
        ("method POST",): call("execute", code="await fetch('http://127.0.0.1:9/form', {method: 'POST'})"),
        ("db is requesting input", "This deletes 4,200 rows. Go on?"): call(
            "execute", code="await tools.db.purge({table: 'orders'})"
        ),
    }


def wait_for_mcp_server(oc):
    """2.x offers its tools a moment after it has connected, and only a model step shows when."""

    def offered():
        probe = oc.start("Probe")
        oc.finish(probe, 60)
        return "purge" in json.dumps(oc.model.requests(probe))

    until(offered, 60)


@pytest.mark.parametrize("major", [1, 2], ids=["v1", "v2"])
def test_the_card_of_each_tool_shows_what_it_will_do(major, new_opencode, new_site, browser, monkeypatch):
    monkeypatch.setitem(config.MODELS, "gpt-5", config.MODEL)
    oc = new_opencode(major, config=asking_settings(major))
    site, steps = new_site(oc), tools_and_words(oc)
    wait_for_mcp_server(oc)
    every = oc.start("Every tool", together(*steps.values()))
    patch_tool = "apply_patch" if major == 1 else "patch"
    # In a project of its own, since on 2.x an edit that waits holds a lock on its file.
    patcher = oc.start("Patch", call(patch_tool, patchText=PATCH), model=GPT, directory=oc.project("billing"))
    items = site.wait_inbox(len(steps) + 1, timeout=60)

    called = {each["tool"] for step in steps.values() for each in step["calls"]} | {patch_tool, "db_purge"}
    assert oc.model.tools(every) | oc.model.tools(patcher) <= called
    page = browser.open(site)
    cards = page.locator("[data-item]")
    expect(cards).to_have_count(len(items))
    texts = [" ".join(text.split()) for text in cards.all_inner_texts()]
    fates = ("moved src/cart.py → .git/hooks/pre-commit", "added src/new.py", "deleted README.md")
    for words in [*steps, fates]:
        assert sum(all(word in text for word in words) for text in texts) == 1, (words, texts)

    [patch] = [item for item in items if item["session_id"] == patcher]
    assert patch["summary"] == f"{patch_tool} {FILES}"
    assert "allow_edits" not in patch["actions"]
    expect(page.locator(f"[data-session={patcher}]")).to_contain_text(FILES)
    site.decide(patch, "allow")
    oc.finish(patcher)
    page.goto("/history/")
    expect(page.get_by_text(FILES)).to_be_visible()
    page.goto(f"/sessions/{patcher}/")
    page.locator("#entries summary", has_text=FILES).click()
    expect(page.locator("#entries .body")).to_contain_text("return max(prices)")

    if major == 2:
        in_turn = "await tools.db.drop({table: 'first'}); await tools.db.drop({table: 'second'})"
        script = oc.start("In turn", call("execute", code=in_turn))

        def waiting_for(table):
            summary = f'db_drop {{"table": "{table}"}}'
            return until(lambda: [item for item in site.inbox() if item["summary"] == summary and item["actions"]])[0]

        assert site.decide(waiting_for("first"), "allow_call").status_code == 200
        assert waiting_for("second")["session_id"] == script
