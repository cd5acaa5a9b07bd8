import pytest

from inbox.web import text


@pytest.mark.parametrize("source", ["![a](http://x.example/a)", "![a][b]\n\n[b]: /a", "<img src=/a>"])
def test_an_image_in_markdown_loads_nothing(source):
    assert "<img" not in text.markdown(source)


def test_markdown_is_drawn_with_no_inline_style_and_links_tell_nothing():
    html = text.markdown("# A\n\n**b** [c](https://x.example)\n\n|d|\n|-:|\n|e|")
    assert '<h2 class="h1">A</h2>' in html and "<strong>b</strong>" in html and 'rel="noreferrer' in html
    assert "style=" not in html


@pytest.mark.parametrize("hidden", "\u202e\x1b\r\u200b\u00a0\u2028\u3164\U000e0041")
def test_a_hidden_character_is_shown_by_its_number(hidden):
    html = text.visible(f"a{hidden}b")
    assert hidden not in html and f"U+{ord(hidden):04X}" in html


def test_a_run_of_blank_lines_is_counted():
    assert text.visible("a" + "\n" * 201 + "b") == 'a\n<mark class="unseen">200 blank lines</mark>\nb'


def test_ordinary_text_is_only_escaped():
    assert text.visible("é 日本\n\n\t<b>") == "é 日本\n\n\t&lt;b&gt;"


def test_last_words_leave_out_the_marks_of_blocks():
    words = text.inline_markdown("## Done | a | b |\n|---|:---:|\n```sh\nissue #4 `x`\n```")
    assert " ".join(words.split()) == "Done | a | b | issue #4 <code>x</code>"


def test_a_hit_is_marked_and_shown_whatever_its_accents():
    assert text.mark_matches("word " * 100 + "Café <b>", [["cafe"]]).endswith("<mark>Café</mark> &lt;b&gt;")
