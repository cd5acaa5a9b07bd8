"""Holds a request that hides the terminal's dialog, but only while a person can tell that it waits.

With the mod, the terminal shows a stand-in dialog meanwhile, from which the person can call up the real one.
"""

import re
from collections.abc import Callable

from inbox import clock
from inbox.lib import summaries
from inbox.sources.claude_code import requests, tool_calls
from inbox.sources.claude_code.hook_calls import HookCall
from inbox.sources.claude_code.terminal import Terminal
from inbox.sources.claude_code.tree import Tree
from inbox.sources.claude_code.waiting import Waiting

# How long a hook waits for our next sign of life, while it hides a dialog and while it does not.
HIDDEN_SECONDS = 4
SHOWN_SECONDS = 600
# How long a stand-in may take to appear.
OFFER_DELAY = 2 * clock.SECOND
REVIEW = "Review here"
LEAVE = "Leave it to Sessionsite"
# `ask.sh` knows these words too.
STAND_IN = re.compile(r"Sessionsite holds its request (\S+)\. Review it here\?$")
CLOSE_STAND_IN = requests.permission_reply(behavior="deny", message="It was answered in Sessionsite.")


def stands_in_for(hook: HookCall) -> str:
    """The name of the hook call whose stand-in this is. Empty for any other question."""
    match hook.arguments:
        case {"questions": [{"header": "Plugin", "question": str(text)}]} if found := STAND_IN.search(text):
            return found[1] if hook.tool == tool_calls.QUESTION_TOOL else ""
    return ""


def offer(tree: Tree, terminal: Terminal, request: Waiting, name: str) -> None:
    title = summaries.line(tool_calls.text(tree.metas.get(request.session, {}), "description"), 60)
    asker = "An MCP server waits for an answer" if request.is_form else f"The subagent {title!r} waits for approval"
    question = f"{asker}. Sessionsite holds its request {name}. Review it here?"
    terminal.order(f"offer-{name}", {"ask": {"question": question, "options": [REVIEW, LEAVE]}})


class Holder:
    """Serves one tree."""

    def __init__(self, is_watched: Callable[[], bool]) -> None:
        self.is_watched = is_watched
        self.offered_at: dict[str, int] = {}

    def hold(self, tree: Tree, waiting: list[Waiting], stand_ins: dict[str, HookCall]) -> None:
        hidden: list[tuple[Waiting, HookCall]] = []
        for request in sorted(waiting, key=lambda request: request.asked_at):
            hook = request.hook
            if hook is None or request.let_go_at:
                continue
            if tree.is_stopped(request.session):
                hook.send(requests.stop_reply(hook.payload))
            elif request.hides_dialog(tree):
                hidden.append((request, hook))
            else:
                hook.hold(SHOWN_SECONDS)
        self.hold_hidden(tree, hidden, stand_ins)

    def hold_hidden(self, tree: Tree, hidden: list[tuple[Waiting, HookCall]], stand_ins: dict[str, HookCall]) -> None:
        """One stand-in shows at a time, for the oldest request that has not had one."""
        shown = ""
        for request, hook in hidden:
            terminal = Terminal(tree.folder, int(request.pid))
            choice = terminal.result(f"offer-{hook.name}")
            if choice is None and not shown and terminal.has_mod():
                if hook.name not in self.offered_at:
                    self.offered_at[hook.name] = clock.now()
                    offer(tree, terminal, request, hook.name)
                is_coming = clock.now() < self.offered_at[hook.name] + OFFER_DELAY
                shown = hook.name if is_coming or hook.name in stand_ins else ""
            is_wanted_there = choice is not None and choice.get("value") != LEAVE
            if not is_wanted_there and ((shown and choice is None) or self.is_watched()):
                hook.hold(HIDDEN_SECONDS)
            else:
                hook.let_go()
        self.offered_at = {hook.name: self.offered_at[hook.name] for _, hook in hidden if hook.name in self.offered_at}
        for name, stand_in in stand_ins.items():
            if name == shown:
                stand_in.hold(HIDDEN_SECONDS)
            else:
                stand_in.send(CLOSE_STAND_IN)
