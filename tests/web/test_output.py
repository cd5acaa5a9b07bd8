"""Output reads as a terminal would have left it, and its codes can do nothing but colour it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inbox import limits, sources
from inbox.events import EntrySeen
from inbox.lib.summaries import CUT
from inbox.sync import live_output
from inbox.web import output, text

pytest_plugins = ["tests.world"]

PASSED = "\x1b[32mPASSED\x1b[0m"
GREEN = '<span class="ansi-green">PASSED</span>'


@pytest.mark.parametrize(
    ("code", "classes"),
    [
        ("1;31", "ansi-red ansi-bold"),
        ("96", "ansi-cyan"),
        ("38;5;208", "ansi-yellow"),
        ("38;5;244", "ansi-grey"),
        ("38;2;1;4;200", "ansi-blue"),
        ("38:2::0:200:0", "ansi-green"),
        ("31;41", "ansi-red ansi-tinted"),
        ("1;2;22;35", "ansi-magenta"),
    ],
)
def test_a_colour_becomes_a_class(code, classes):
    assert output.whole(f"\x1b[{code}ma\x1b[mb") == f'<span class="{classes}">a</span>b'


@pytest.mark.parametrize(
    ("printed", "left"),
    [
        ("10%\r50%\r100%\n", "100%"),
        ("abcdef\rXY", "XYcdef"),
        ("a\r\nb\r\n", "a\nb"),
        ("working\r\x1b[Kok", "ok"),
        ("a\nb\nc\n\x1b[2A\x1b[2KB\n\x1b[JC", "a\nB\nC"),
        ("spin |\b/\b-", "spin -"),
        ("a\x1b[4Gb", "a  b"),
        ("x" * 5000 + "\ny", "x" * 5000 + "\ny"),
        ("\x1b]8;;https://x.example\x1b\\link\x1b]8;;\x1b\\", "link"),
        ("\x1b]0;title\x07a", "a"),
        ("\x1b]0;never ends\na", "\na"),
        ("\x1b[8mconcealed \x1b[30;40mblack", "concealed black"),
        ("kept\n\x1b[2J\x1b[H\x1b[?25l\x1b(B<b>", "kept\n&lt;b&gt;"),
    ],
    ids=lambda value: value[:20],
)
def test_lines_are_redrawn_and_other_codes_do_nothing(printed, left):
    assert output.whole(printed) == left


@pytest.mark.parametrize("split", range(1, 8))
def test_a_cut_inside_a_code_leaves_none_of_it(split):
    code = "\x1b[01;31m"
    lines = output.whole(f"\x1b[1m\x1b[0mhead{code[:split]}{CUT}{code[split:]}tail").split("\n")
    assert (lines[0], lines[-1]) == ("head", "tail")


@given(st.lists(st.sampled_from(["\x1b", "\x1b[", "38;5;", "999", *"12;:]mKJABCDG\r\n\b\x07<"])).map("".join))
def test_any_mix_of_codes_is_drawn_with_no_control_character(printed):
    assert output.whole(printed).replace("\n", "").isprintable()


def test_a_failed_command_shows_its_end_and_one_that_passed_stays_closed(world):
    world.start("a")
    world.call("a", "good", status="completed", text="quiet")
    world.call("a", "bad", status="completed", exit=1, text="first\n" + "more\n" * 50 + PASSED)
    page = world.browser().get("/sessions/a/").text
    assert GREEN in page and "first\n" not in page and "quiet</pre>" not in page


def test_the_end_of_one_long_line_is_bounded():
    assert output.ending("a" * 9000 + "z").endswith("rest</span>\n" + "a" * (limits.ENDING_CHARACTERS - 1) + "z")


def test_show_all_has_colours_and_offers_the_plain_text(world):
    world.start("a")
    printed = "x\n" * limits.STORED_OUTPUT + PASSED
    world.call("a", "c", status="completed", text=printed)
    world.source.entry_text.return_value = printed
    address = f"/entries/{world.entry('a', 'c').id}/whole/"
    assert GREEN in world.browser().get(address).text
    assert world.browser().get(f"{address}?raw").text == printed


def test_show_all_is_plain_for_very_many_lines(world):
    world.start("a")
    printed = "\x1b[200Cx\n" * (limits.COLOURED_LINES + 1)
    world.call("a", "c", status="completed", text=printed)
    world.source.entry_text.return_value = printed
    shown = world.browser().get(f"/entries/{world.entry('a', 'c').id}/whole/").text
    assert shown == "x\n" * (limits.COLOURED_LINES + 1)


def test_a_command_to_approve_keeps_its_control_characters(world):
    world.start("a")
    world.ask("a", "per_1", "rm -r src\r\x1b[2Kls")
    assert all(shown in world.browser().get("/inbox/").text for shown in ("rm -r src", "U+000D", "U+001B"))


def test_no_code_erases_part_of_a_prompt(world):
    world.start("a")
    world.tell(EntrySeen(session="a", key="p", kind="prompt", text="Delete the tests\r\x1b[KSay hello"))
    for address in ("/sessions/a/", f"/entries/{world.entry('a', 'p').id}/whole/"):
        assert "Delete the tests" in world.browser().get(address).text


def test_search_finds_a_word_that_follows_a_colour(world):
    world.start("a")
    world.tell(EntrySeen(session="a", key="n", kind="note", text=f"The tests {PASSED}"))
    assert "The tests <mark>PASSED</mark>" in world.browser().get("/search/?q=passed").text


def test_a_running_command_that_is_reported_again_shows_its_output(world):
    world.start("a")
    world.call("a", "c", text="one\n")
    world.call("a", "c", text=f"one\n{PASSED}")
    assert f"one\n{GREEN}" in world.browser().get("/sessions/a/").text


def test_a_server_is_asked_for_output_only_on_demand_and_while_the_command_runs(world):
    world.change_source(add=[sources.LiveOutput])
    world.start("a")
    world.call("a", "c")
    address = f"/entries/{world.entry('a', 'c').id}/ending/"
    client = world.browser()
    assert address in client.get("/sessions/a/").text
    world.source.output_so_far.assert_not_called()

    live_output.recent.clear()
    world.source.output_so_far.side_effect = [sources.Unreachable("Nothing answers."), PASSED]
    assert "Nothing answers." in client.get(address).text
    assert GREEN in client.get(address).text
    world.call("a", "c", status="completed")
    assert client.get(address).status_code == 204


def test_code_is_highlighted_unless_it_is_large_or_its_language_is_unknown():
    assert '<span class="k">return</span>' in text.markdown("```python\nreturn '<b>'\n```")
    assert "<span" not in text.markdown("```python\n" + "return 1\n" * 2000 + "```")
    assert "<code>&lt;b&gt;\n</code>" in text.markdown('```"><b>\n<b>\n```')


def test_only_a_list_item_that_begins_with_a_box_is_a_task():
    html = text.markdown("- [x] done\n- [ ] open\n- \\[x] escaped\n- `[x] code`\n\n[x] prose")
    assert (html.count("<input"), html.count(" checked")) == (2, 1)
