"""A card draws the start of a large patch once, names every file, and fetches the rest when it is opened."""

import html
import re
from unittest.mock import Mock

import pytest

from inbox import events
from inbox.calls import CallDescription, FileChange
from inbox.lib import unified_diffs

pytest_plugins = ["tests.world"]


def added_file(path, lines):
    diff = f"@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)
    return FileChange(path=path, change="added", diff=diff)


def ask_to_patch(world, files):
    world.start("root")
    text = "".join(file.diff for file in files) + "the end of the input"
    world.call("root", "call", name="patch", input={"text": text}, description=CallDescription(files=files))
    world.tell(events.RequestSeen(session="root", id="patch", kind="permission", action="edit", call="call"))


def drawn_lines(page):
    return re.findall(r'<div class="added"><i>\d+</i><code>(.*?)</code>', page)


def open_everything(browser, page):
    def with_body(match):
        response = browser.get(html.unescape(match[1]))
        assert response.status_code == 200
        return open_everything(browser, response.text)

    return re.sub(r'<details[^>]* data-body="([^"]+)">', with_body, page)


def test_a_patch_of_many_files_is_drawn_once_within_a_budget_and_names_them_all(world, monkeypatch):
    files = [added_file(f"src/{number}.py", [f"x = {line}" for line in range(280)]) for number in range(99)]
    ask_to_patch(world, [*files, FileChange(path="last.py", change="deleted", diff="@@ -1 +0,0 @@\n-gone\n")])
    browser = world.browser()
    page = browser.get("/").text
    assert 280 < len(drawn_lines(page)) <= 400
    assert len(page) < 200_000
    assert all(file.path in page for file in files)
    assert re.search(r'deleted</b>\s*<span class="name">last.py', page)
    assert 'value="allow"' in page
    monkeypatch.setattr(unified_diffs, "parse", parse := Mock(wraps=unified_diffs.parse))
    assert drawn_lines(browser.get("/inbox/").text) == drawn_lines(page)
    parse.assert_not_called()


@pytest.mark.parametrize("where", ["card", "transcript"])
def test_each_line_and_the_whole_input_can_be_opened(world, where):
    contents = {"long": [f"line {n}" for n in range(4500)], "wide": ["w" * 300_000, "after"], "small": ["one"]}
    ask_to_patch(world, [added_file(path, lines) for path, lines in contents.items()])
    browser = world.browser("viewer")
    page = browser.get("/inbox/" if where == "card" else f"/entries/{world.entry('root', 'call').id}/").text
    assert len(page) < 100_000
    opened = open_everything(browser, page)
    assert drawn_lines(opened) == [line for lines in contents.values() for line in lines]
    assert "the end of the input" in opened


def test_a_file_that_is_one_line_of_megabytes_gives_a_small_card_that_can_be_allowed(world):
    ask_to_patch(world, [added_file("bundle.js", ["a;" * 1_400_000])])
    page = world.browser().get("/inbox/").text
    assert len(page) < 50_000
    assert 'value="allow"' in page


@pytest.mark.parametrize("query", ["file=2", "file=0", "file=x"])
def test_a_file_that_the_call_does_not_change_is_not_found(world, query):
    ask_to_patch(world, [added_file("a.py", ["a"])])
    assert world.browser().get(f"/inbox/patch/call/?{query}").status_code == 404
