"""The manual is complete, and its examples can be run. tests/real/test_examples.py runs them.

The rule for a fenced block:
- One whose first line is `# name.ext` is saved as that file. Another block of its page must use a Python file.
- A page's `sh` blocks run in order, as one script.
- Diagrams, output and configuration, in one of `SHOWN`, are only shown.
- So is a block that follows `<!-- not run: the reason -->`, and the README's first, which installs and tests.
"""

import re
from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path

import pytest
from django.core.management import get_commands, load_command_class
from markdown_it import MarkdownIt

from inbox import events
from inbox.api import api
from inbox.talk.catalog import TOOLS

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]
SHOWN = {"", "text", "json", "ini", "toml", "yaml", "nginx", "caddy"}
COMMANDS = sorted(name for name, app in get_commands().items() if app == "inbox")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@dataclass
class Example:
    language: str
    text: str
    file: str | None


def parse(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def examples(page):
    tokens, found = parse(page), []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "fence" and not (before and re.match(r"<!-- not run: \w", before.content)):
            named = re.match(r"# ([\w-]+\.\w+)\n", token.content)
            found.append(Example(token.info.strip(), token.content, named and named[1]))
    return [example for example in found[page == README :] if example.file or example.language not in SHOWN]


def missing(names, page):
    text = (ROOT / "docs" / page).read_text()
    assert names
    return [name for name in names if not re.search(rf"`(sessionsite )?{re.escape(name)}(?![\w/-])", text)]


def anchors(page):
    tokens = parse(page)
    titles = [tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_no_example_escapes_being_run(page):
    found = examples(page)
    for example in found:
        assert example.file or example.language == "sh", f"Name a file in its first line:\n{example.text}"
        if example.language == "python":
            assert any(Path(example.file).stem in other.text for other in found if other is not example), example.file


@each_page
def test_every_relative_link_leads_somewhere(page):
    inline = [child for token in parse(page) for child in token.children or ()]
    links = [child.attrs.get("href") or child.attrs["src"] for child in inline if child.type in ("link_open", "image")]
    for link in links:
        if not re.match(r"\w+:", link):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_every_command_is_documented():
    assert missing(COMMANDS, "commands.md") == []


def test_every_flag_is_documented():
    parser = ArgumentParser(add_help=False, conflict_handler="resolve")
    for name in COMMANDS:
        load_command_class("inbox", name).add_arguments(parser)
    assert missing(re.findall(r"--[\w-]+", parser.format_usage()), "commands.md") == []


def test_every_setting_is_documented():
    source = "".join(
        file.read_text() for package in ("sessionsite", "inbox") for file in (ROOT / package).rglob("*.py")
    )
    assert missing(set(re.findall(r"SESSIONSITE_[A-Z_]+", source)), "commands.md") == []


def test_every_agent_tool_is_documented_with_its_arguments():
    assert missing([f"{name}({', '.join(tool.arguments)})" for name, tool in TOOLS.items()], "agents.md") == []


def test_every_route_and_event_type_is_documented():
    paths = api.get_openapi_schema()["paths"]
    routes = [f"{method.upper()} {path}" for path, methods in paths.items() for method in methods]
    types = [event.model_fields["type"].default for event in events.Reported.__args__]
    assert missing(routes + types, "api.md") == []
