"""A tree's transcripts as one Markdown document.

What agents and people wrote is fenced or quoted, so that it can neither end its block nor pass for our headings.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime

from inbox.lib import characters, terminal
from inbox.models import Entry, Session
from inbox.queries import trees
from inbox.sync import backfill

ENTRIES_AT_ONCE = 100
MARKUP = re.compile(r"[\\`*_\[\]<>&#~|]")
# A quote cannot contain these: raw HTML may stay open, an image is fetched, and a link's definition holds everywhere.
UNQUOTABLE = re.compile(r"<[A-Za-z/!?]|!\[|\]:")
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
LABELS = {"prompt": "Prompt", "note": "Note", "text": "Reply", "thought": "Thought", "error": "Error"}


def tree_as_markdown(root: Session) -> Iterator[str]:
    """A piece at a time, so that a large tree is never held whole. Transcripts that we lack are loaded on the way."""
    for member in parents_first(list(trees.members(root.id))):
        backfill.whole_transcript(member)
        session = trees.by_id([member.id]).get(member.id, member)
        yield heading(session)
        yield from transcript(session)


def parents_first(members: list[Session]) -> Iterator[Session]:
    """Each session is followed by its descendants."""
    ids = {member.id for member in members}
    children = defaultdict(list)
    for member in members:
        children[member.parent_id if member.parent_id in ids else ""].append(member)
    waiting = children[""][::-1]
    while waiting:
        session = waiting.pop()
        yield session
        waiting += reversed(children[session.id])


def heading(session: Session) -> str:
    facts = {
        "Session": session.id,
        "Subagent of": session.parent_id,
        "Folder": session.directory,
        "Branch": session.branch,
        "Agent": session.agent,
        "Model": session.model,
        "State": session.state,
        "Started": session.created_at and time_of(session.created_at),
    }
    listed = "".join(f"- {name}: {inline(value)}\n" for name, value in facts.items() if value)
    level = "##" if session.parent_id else "#"
    return f"{level} {inline(session.name)}\n\n{listed}\n{what_is_missing(session)}"


def what_is_missing(session: Session) -> str:
    if session.deleted:
        return "*This session was deleted, and its transcript with it.*\n\n"
    if session.pruned:
        return "*This transcript was pruned, and could not be loaded again.*\n\n"
    if session.needs_transcript:
        return "*This transcript could not be loaded from its server, so all or part of it may be missing.*\n\n"
    return ""


def transcript(session: Session) -> Iterator[str]:
    entries = Entry.objects.filter(session_id=session.id).exclude(kind__in=(Entry.Kind.TITLE, Entry.Kind.STEP))
    entries = entries.select_related("binding").order_by("order", "id")
    page = list(entries[:ENTRIES_AT_ONCE])
    while page:
        yield "".join(map(section, page))
        last = page[-1]
        page = list(entries.filter(order__gte=last.order).exclude(order=last.order, id__lte=last.id)[:ENTRIES_AT_ONCE])


def section(entry: Entry) -> str:
    if entry.kind == Entry.Kind.CALL:
        label = f"Call: {inline(entry.name or 'tool')}"
        blocks = call_blocks(entry)
    elif entry.text.strip():
        label = LABELS[entry.kind]
        blocks = [prose(entry.text) if entry.kind == Entry.Kind.TEXT else fenced(plain(entry.text))]
    else:
        return ""
    remarks = [time_of(entry.at)]
    if entry.outcome != Entry.Status.COMPLETED:
        remarks.append(inline(entry.outcome))
    if entry.undone:
        remarks.append("undone")
    if entry.cut:
        blocks.append(f"*Only the start and the end of these {entry.size:,} characters are stored.*")
    return "\n\n".join([f"**{label}** ({', '.join(remarks)})", *blocks, ""])


def call_blocks(entry: Entry) -> list[str]:
    call = entry.call
    blocks = []
    if call.command:
        blocks.append(fenced(characters.spell_out_hidden(call.command), "sh"))
    elif entry.input and not (call.files and all(file.diff for file in call.files)):
        blocks.append(fenced(plain(json.dumps(entry.input, indent=2, ensure_ascii=False)), "json"))
    for file in call.files:
        blocks.append(f"File: {inline(file.summary)}")
        if file.diff:
            blocks.append(fenced(plain(file.diff), "diff"))
    if entry.text:
        lines = ("".join(text for _, text in line) for line in terminal.lines(entry.text))
        blocks.append(fenced("\n".join(lines)))
    return blocks


def time_of(milliseconds: int) -> str:
    return f"{datetime.fromtimestamp(milliseconds / 1000, UTC):%Y-%m-%d %H:%M:%S} UTC"


def plain(text: str) -> str:
    return CONTROL.sub("", terminal.without_codes(text))


def inline(text: str) -> str:
    # An underscore within a word is no markup, and ids are easier to search for without a backslash.
    words = " ".join(plain(text).split())
    return re.sub(r"(?<=[^\W_])\\_(?=[^\W_])", "_", MARKUP.sub(r"\\\g<0>", words))


def fenced(text: str, language: str = "text") -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    body = text.rstrip("\n")
    return f"{fence}{language}\n{body}\n{fence}"


def prose(markdown: str) -> str:
    """A quote keeps a reply's formatting, and closes any fence that the reply left open."""
    text = plain(markdown).strip("\n")
    if UNQUOTABLE.search(text):
        return fenced(text, "markdown")
    return "\n".join(f"> {line}" if line else ">" for line in text.split("\n"))
