"""Markdown whose cost is in proportion to its length.

A few lines can otherwise ask for any amount: a long address that is referred to thousands of times, a wide table
whose short rows are filled in, or quotes within quotes. Each budget is a few times what dense real text needs.
"""

from collections.abc import MutableMapping, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from inbox.web import markdown_blocks

# The budgets, for each character of the source.
STEPS = 2
TOKENS = 2
ATTRIBUTE_CHARACTERS = 4
# Every text counts as this many characters longer, so that a short one has room.
ALLOWANCE = 200
# Well below the depth at which the parser silently drops the rest.
DEEPEST = 40


class TooCostly(Exception):
    pass


def take_step(env: MutableMapping[str, Any]) -> None:
    env["steps"] += 1
    if env["steps"] > STEPS * env["length"]:
        raise TooCostly


def check_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    take_step(state.env)
    if state.level > DEEPEST or len(state.tokens) > TOKENS * state.env["length"]:
        raise TooCostly
    return False


def check_inline(state: StateInline, silent: bool) -> bool:
    take_step(state.env)
    if silent and state.level > DEEPEST:
        raise TooCostly
    return False


# An image's address would be fetched, and could carry what the agent has read to anyone.
PARSER = MarkdownIt("js-default").disable("image").use(markdown_blocks.install)
# The checks are rules that match nothing. With `alt`, one also runs at each line of a paragraph, quote or table.
PARSER.block.ruler.before("table", "budget", check_block, {"alt": ["paragraph", "reference", "blockquote", "list"]})
PARSER.inline.ruler.before("text", "budget", check_inline)


def attribute_characters(tokens: Sequence[Token]) -> int:
    children = (child for token in tokens for child in token.children or ())
    return sum(len(str(value)) for child in children for value in child.attrs.values())


def render(source: str) -> str:
    length = len(source) + ALLOWANCE
    env = {"length": length, "steps": 0}
    tokens = PARSER.parse(source, env)
    if attribute_characters(tokens) > ATTRIBUTE_CHARACTERS * length:
        raise TooCostly
    return PARSER.renderer.render(tokens, PARSER.options, env)
