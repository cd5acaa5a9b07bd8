"""Claude Code's files are no contract, so whatever is wrong with one costs only itself."""

from playwright.sync_api import expect

from tests.rig.claude.lines import append, line, prompt, reply, result, use
from tests.rig.wait import until


def texts(site, session):
    entries = site.get(f"/api/sessions/{session}/entries")["items"]
    assert not any(entry["undone"] for entry in entries)
    return [entry["text"][:20] for entry in entries if entry["kind"] != "step"]


def test_a_cut_unknown_or_huge_line_costs_nothing_else_and_what_is_stored_outlives_its_file(claude, reading_site):
    site = reading_site
    half = reply("Second")
    odd = [line("from-the-future"), line("assistant", message=7), b"not json\n", b"[]\n", b"\xff\xfe\n"]
    file = append(claude.folder, "one", prompt("Start"), *odd, reply("First \ud83d"), half[:40])
    until(lambda: texts(site, "one") == ["Start", "First \ufffd"])

    append(claude.folder, "one", half[40:], use("big", "Bash", command="cat big"), result("big", "x" * 50 * 2**20))
    append(claude.folder, "one", reply("Third"))
    everything = ["Start", "First \ufffd", "Second", "x" * 20, "Third"]
    until(lambda: texts(site, "one") == everything)
    assert site.session("one")["tokens"] == {"input": 4000, "output": 400, "cache_read": 80, "cache_write": 0}

    file.write_bytes(prompt("Replaced") + reply("Anew"))
    until(lambda: texts(site, "one") == [*everything, "Replaced", "Anew"])
    file.unlink()
    append(claude.folder, "two", prompt("Other"), reply("Fine"))
    site.restart()
    until(lambda: texts(site, "two") == ["Other", "Fine"])
    assert texts(site, "one") == [*everything, "Replaced", "Anew"]


def test_a_new_site_follows_the_folder_and_one_with_data_only_offers_it(claude, new_site, agent_site, browser):
    append(claude.folder, "old", prompt("Fix the cart"), reply("Fixed"))
    discovery = {"CLAUDE_CONFIG_DIR": str(claude.folder)}
    new = new_site(env=discovery)
    until(lambda: [(tree["title"], tree["branch"]) for tree in new.trees()] == [("Fix the cart", "main")])

    agent, used = agent_site
    agent.session("Work")
    until(used.trees)
    used.env |= discovery
    used.restart()
    page = browser.open(used)
    expect(page.get_by_text("Claude Code was found in")).to_be_visible()
    assert "Follow it on the Servers page" in used.attempt("connect", "claude").stderr
    assert len(used.trees()) == 1
    page.get_by_role("button", name="Follow Claude Code").click()
    expect(page.locator("[data-session=old]")).to_contain_text("Fix the cart")
    # History is nobody's turn.
    expect(page.get_by_role("button", name="Seen")).to_have_count(0)

    page.goto("/servers/")
    page.get_by_role("button", name="Stop following", exact=True).click()
    expect(page.get_by_text("not followed")).to_be_visible()
    used.restart()
    page.reload()
    expect(page.get_by_role("button", name="Follow Claude Code")).to_be_visible()
