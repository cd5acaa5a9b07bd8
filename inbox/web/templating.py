"""The Jinja environment. Jinja, since it draws a row several times faster than Django's own engine."""

import re
from functools import cache
from typing import Any
from urllib.parse import quote
from zlib import crc32

from django.conf import settings
from django.db.models import Model
from django.template import engines
from django.urls import reverse
from jinja2 import Environment, StrictUndefined
from jinja2.runtime import Context, Macro

from inbox import sources
from inbox.decisions import answers
from inbox.lib import summaries
from inbox.models.project import project_names
from inbox.web import checkouts, diffs, labels, options, output, row_words, text, usage_labels
from inbox.web.cache import drawn_once

# The files of static/css that every page loads, in this order. A page adds its own in its `styles` block.
COMMON_STYLES = ("site", "trees", "cards", "checkouts", "session", "changes", "output", "usage")


class MacroContext(Context):
    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        # A row is a dozen macros, and Jinja would inspect each one at each call to learn what to pass it.
        if type(function) is Macro and not kwargs:
            return function(self.eval_ctx, *args)
        return super().call(function, *args, **kwargs)


class Templates(Environment):
    context_class = MacroContext

    def preprocess(self, source: str, name: str | None = None, filename: str | None = None) -> str:
        # Indentation is for whoever reads the template. Dropped here, it is in no page and costs no render any time.
        return re.sub(r"(?m)^ +", "", super().preprocess(source, name, filename))

    def getattr(self, obj: Any, attribute: str) -> Any:
        # Agents choose the keys of some dicts, and Jinja would look for a method of that name first.
        if type(obj) is dict and attribute not in ("items", "values"):
            return obj.get(attribute, "")
        return getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        # `selectattr` comes here for each row, and Jinja would first raise and catch an error for `row[name]`.
        return getattr(obj, argument) if isinstance(obj, Model) else super().getitem(obj, argument)


def environment(**config: Any) -> Environment:
    config |= {"undefined": StrictUndefined, "trim_blocks": True, "lstrip_blocks": True}
    templates = Templates(**config)
    templates.globals |= {
        "answers": answers,
        "checkouts": checkouts,
        "common_styles": COMMON_STYLES,
        "default_username": sources.DEFAULT_USERNAME,
        "drawn_once": drawn_once,
        "labels": labels,
        "macros_of": lambda item: macros(f"items/{item.kind}"),
        "options": options,
        "program_names": sources.PROGRAM_NAMES,
        "project_names": project_names,
        "row_words": row_words,
        "server_kinds": sources.FOLLOWED_KINDS,
        "static": static,
        "url": url,
        "usage": usage_labels,
    }
    templates.filters |= {
        "markdown": text.markdown,
        "inline_markdown": text.inline_markdown,
        "mark_matches": text.mark_matches,
        "terminal": output.whole,
        "terminal_ending": output.ending,
        "coloured": output.coloured,
        "visible": text.visible,
        "argument": text.argument,
        "first_excerpts": diffs.first_excerpts,
        "line": summaries.line,
        "money": summaries.money,
        "duration": labels.duration,
        "counted": summaries.counted,
    }
    return templates


@cache
def macros(name: str) -> Any:
    """The macros of templates/parts/<name>.html, as functions."""
    return engines["jinja2"].get_template(f"parts/{name}.html").template.module  # type: ignore[attr-defined]


@cache
def split_url(name: str, with_id: bool) -> tuple[str, str, str]:
    """What comes before the id, a placeholder for the id, and what comes after it."""
    return reverse(name, args=["00000"] if with_id else []).partition("00000")


def url(name: str, id: object = None) -> str:
    """Like `reverse`, which is called only once for each name, since it costs more than all the rest of a row."""
    before, _, after = split_url(name, id is not None)
    return before if id is None else f"{before}{quote(str(id), safe=':')}{after}"


@cache
def static(path: str) -> str:
    """The file's URL. A checksum in it lets browsers cache the file forever."""
    return f"{settings.STATIC_URL}{path}?v={crc32((settings.ASSETS / 'static' / path).read_bytes()):x}"
