"""How code, tables, headings and task lists are drawn. It is a plugin for markdown-it."""

import re
from collections.abc import Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from inbox.web.highlighting import highlighted

TASK_MARK = re.compile(r"\[([ xX])\] +")
DONE = '<input type="checkbox" aria-label="Done" disabled checked>'
NOT_DONE = '<input type="checkbox" aria-label="Not done" disabled>'
COPY_BUTTON = '<button type="button" class="copy" data-copy aria-label="Copy this code" title="Copy"></button>'


def install(parser: MarkdownIt) -> None:
    parser.core.ruler.push("tasks", mark_tasks)
    parser.core.ruler.push("headings", flatten_headings)
    parser.add_render_rule("fence", code)
    parser.add_render_rule("code_block", code)
    parser.add_render_rule("table_open", lambda *_: '<div class="table" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")


def code(renderer: RendererHTML, tokens: Sequence[Token], index: int, *_: Any) -> str:
    block = tokens[index]
    language = re.split(r"[\s,:{]", block.info.strip().lower())[0]
    html = highlighted(block.content, language)
    return f'<div class="listing"><pre tabindex="0"><code>{html}</code></pre>{COPY_BUTTON}</div>'


def mark_tasks(state: StateCore) -> None:
    for item, paragraph, inline in zip(state.tokens, state.tokens[1:], state.tokens[2:], strict=False):
        if item.type != "list_item_open" or paragraph.type != "paragraph_open" or not inline.children:
            continue
        first = inline.children[0]
        # The source is checked too, since an escaped bracket is plain text.
        if TASK_MARK.match(inline.content) and (mark := TASK_MARK.match(first.content)):
            first.content = first.content[mark.end() :]
            inline.children.insert(0, Token("html_inline", "", 0, content=NOT_DONE if mark[1] == " " else DONE))
            item.attrSet("class", "task")


def flatten_headings(state: StateCore) -> None:
    """Agents skip levels, which would break the page's outline. So a heading's level sets only its size."""
    for token in state.tokens:
        if token.type == "heading_open":
            token.attrSet("class", token.tag)
        if token.type in ("heading_open", "heading_close"):
            token.tag = "h2"
