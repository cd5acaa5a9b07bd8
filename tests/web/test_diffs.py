from inbox.web import diffs


def lines(file):
    return [(line.sign, line.number, line.text) for line in file.lines]


def test_lines_are_numbered_and_a_removed_line_is_never_taken_for_a_heading():
    first, second = diffs.parse("--- a\n+++ a\n@@ -3,2 +3,2 @@\n k\n--- x\n+++ y\n--- b\n+++ b\n@@ -0,0 +1 @@\n+n\n")
    assert (first.name, lines(first)) == ("a", [(" ", 3, "k"), ("-", 4, "-- x"), ("+", 4, "++ y")])
    assert (second.name, lines(second)) == ("b", [("+", 1, "n")])


def test_a_deleted_file_keeps_its_name():
    assert diffs.parse("--- a.py\t2026\n+++ /dev/null\t1970\n@@ -1 +0,0 @@\n-x\n")[0].name == "a.py"


def test_only_the_changed_words_are_marked():
    html = diffs.draw("--- a\n+++ a\n@@ -1 +1 @@\n-one two end\n+one three end\n")
    assert 'one <b class="">two</b> end' in html and 'one <b class="">three</b> end' in html


def test_what_is_not_a_diff_is_still_shown():
    assert "Binary files differ" in diffs.draw("Binary files differ")


def test_a_long_diff_is_whole_and_shows_hidden_characters():
    html = diffs.draw("+++ a.py\n@@ -0,0 +1,1000 @@\n" + "+x\n" * 999 + "+\u202e\n")
    assert html.count('class="added"') == 1000 and "U+202E" in html
