import pytest

from inbox import calls
from inbox.lib import unified_diffs
from inbox.web import diffs


def lines(file):
    return [(line.sign, line.number, line.text) for line in file.lines]


def draw(diff):
    return "".join(diffs.further_excerpt(file, 1, 0).html for file in calls.files_in(diff))


def test_lines_are_numbered_and_a_removed_line_is_never_taken_for_a_heading():
    diff = "--- a\n+++ a\n@@ -3,2 +3,2 @@\n k\n--- x\n+++ y\n--- b\n+++ b\n@@ -0,0 +1 @@\n+n\n"
    first, second = unified_diffs.parse(diff)
    assert (first.new_path, lines(first)) == ("a", [(" ", 3, "k"), ("-", 4, "-- x"), ("+", 4, "++ y")])
    assert (second.new_path, lines(second)) == ("b", [("+", 1, "n")])
    assert first.text + second.text == diff


@pytest.mark.parametrize(
    ("diff", "summary"),
    [
        ("--- a.py\t2026\n+++ /dev/null\t1970\n@@ -1 +0,0 @@\n-x\n", "a.py (deleted)"),
        ("--- /dev/null\n+++ b/a.py\n@@ -0,0 +1 @@\n+x\n", "a.py (added)"),
        ("diff --git a/a.py b/a.py\nindex 1..2\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-x\n+y\n", "a.py"),
        ("--- a/a.py\n+++ b/lib/a.py\n@@ -1 +1 @@\n-x\n+y\n", "a.py → lib/a.py"),
        ("Index: a/x\n====\n--- a/x\n+++ a/x\n@@ -1 +1 @@\n-x\n+y\n", "a/x"),
    ],
)
def test_a_diff_says_what_happens_to_its_file(diff, summary):
    assert [file.summary for file in calls.files_in(diff + diff)] == [summary, summary]


def test_only_the_changed_words_are_marked():
    html = draw("--- a\n+++ a\n@@ -1 +1 @@\n-one two end\n+one three end\n")
    assert 'one <b class="">two</b> end' in html and 'one <b class="">three</b> end' in html


def test_what_is_not_a_diff_is_still_shown():
    assert "Binary files differ" in draw("Binary files differ")


def test_a_long_diff_is_whole_and_shows_hidden_characters():
    html = draw("+++ a.py\n@@ -0,0 +1,1000 @@\n" + "+x\n" * 999 + "+\u202e\n")
    assert html.count('class="added"') == 1000 and "U+202E" in html
