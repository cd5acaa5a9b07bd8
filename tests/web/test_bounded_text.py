"""A short text cannot become a large page, a long wait or a large cache."""

import pytest
from markupsafe import escape

from inbox.web import cache, text

EXPANDING = {
    "reference links": "[a]: http://x/" + "b" * 10000 + "\n\n" + "[a] " * 2490,
    "reference titles": '[a]: /x "' + "b" * 10000 + '"\n\n' + "[a] " * 2490,
    "cells that a table fills in": "|a" * 250 + "\n" + "|-" * 250 + "\n" + "a\n" * 260,
    "nested quotes": (">" * 99 + "a\n\n") * 190,
    "quotes too deep to be drawn": ">" * 120 + " hidden words",
    "nested lists": ("- " * 45 + "a\n") * 200,
    "lines that continue a deep quote": ">" * 30 + "a\n" + "b\n" * 9000,
    "open brackets": "[" * 20000,
}


@pytest.mark.parametrize("source", EXPANDING.values(), ids=EXPANDING)
def test_markdown_that_costs_far_more_than_its_length_is_shown_as_written(source):
    assert text.markdown(source) == f'<pre class="as-written" tabindex="0">{escape(source)}</pre>'


@pytest.mark.parametrize(
    ("source", "tag"),
    [
        ("See [the docs][a], and [a].\n\n[a]: https://x.example/docs", "<a "),
        ("|a|b|c|\n|-|-|-|\n" + "|1|2|3|\n" * 2000, "<td>"),
        ("- a\n" * 4000, "<li>"),
        ("".join(f"{'  ' * depth}- [x] a\n" for depth in range(12)), '<li class="task">'),
        ("```\n" + '"' * 19000 + "\n```", "<code>"),
        ("a", "<p>"),
    ],
    ids=["references", "a long table", "a long list", "a deep list", "quotation marks", "a letter"],
)
def test_dense_but_ordinary_markdown_is_drawn(source, tag):
    assert tag in text.markdown(source)


def test_a_flood_of_hidden_characters_is_spelled_out_without_marks():
    assert text.visible("<\x1b\u202e" * 5000) == "&lt;&lt;U+001B&gt;&lt;U+202E&gt;" * 5000


def test_the_cache_of_drawn_text_is_bounded_in_bytes(monkeypatch):
    monkeypatch.setattr(cache, "drawn", cache.new_cache(100_000))
    for number in range(30):
        text.markdown(f"{number} " + "word " * 2000)
    text.markdown("too large to keep " * 10_000)
    assert 50_000 < sum(map(len, cache.drawn.values())) <= 100_000
