"""What every simulated agent does: make calls, spend tokens, reply to messages, and run beside the others."""

import random
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from weakref import WeakKeyDictionary

import httpx2

from inbox.client.agent import Agent, Message, Session, Stopped
from inbox.client.connection import Refused

MODEL = "simulated/large"
CONTEXT_LIMIT = 200_000

_context_tokens: WeakKeyDictionary[Session, int] = WeakKeyDictionary()


def begin(agent: Agent, title: str, checkout: str, branch: str, prompt: str, context: int = 20_000) -> Session:
    """Starts a tree, with `context` tokens in its context already."""
    session = agent.session(title, agent="simulated", model=MODEL, directory=checkout, checkout=checkout, branch=branch)
    session.report(
        {"type": "session", "context_limit": CONTEXT_LIMIT},
        {"type": "entry", "key": "prompt", "kind": "prompt", "text": prompt},
    )
    _context_tokens[session] = context
    return session


@contextmanager
def subtask(parent: Session, title: str) -> Iterator[Session]:
    with parent.child(title) as session:
        session.report({"type": "session", "context_limit": CONTEXT_LIMIT})
        yield session
    start(partial(keep_replying, session))


def spend(session: Session) -> None:
    """Reports one reply of the model, which adds to the context."""
    cached = _context_tokens.get(session, 12_000)
    read = random.randint(1000, 3000)
    written = random.randint(200, 700)
    _context_tokens[session] = min(cached + read + written, CONTEXT_LIMIT - 10_000)
    dollars = (read * 5 + written * 25 + cached * 0.5) / 1_000_000
    session.spend(dollars, input=read, output=written, cache_read=cached)


def work(session: Session, tool: str, output: str, seconds: float = 0, **input: str) -> None:
    spend(session)
    with session.call(tool, **input) as call:
        if seconds:
            pause(session, seconds)
        call.output = output


def run_command(session: Session, command: str, lines: Sequence[str], seconds: float = 0, exit: int = 0) -> None:
    """A command whose output comes line by line over `seconds`."""
    spend(session)
    with session.call("shell", command=command) as call:
        entry = {"type": "entry", "key": call.key, "kind": "call"}
        for line in lines:
            call.output += f"{line}\n"
            if seconds:
                session.report(entry | {"status": "running", "text": call.output})
                pause(session, seconds / len(lines))
        if exit:
            session.report(entry | {"text": call.output, "exit": exit})


def edit(session: Session, path: str, diff: str) -> None:
    call = {"type": "entry", "key": f"edit {path}", "kind": "call", "name": "edit"}
    session.report(call | {"input": {"path": path}, "diff": diff})


def write_slowly(session: Session, key: str, text: str, seconds: float) -> None:
    words = text.split(" ")
    entry = {"type": "entry", "key": key, "kind": "text"}
    for count in range(3, len(words), 3):
        session.report(entry | {"status": "running", "text": " ".join(words[:count])})
        pause(session, seconds * 3 / len(words))
    session.report(entry | {"text": text})


def pause(session: Session, seconds: float) -> None:
    """Ends early to reply to a message, and raises `Stopped` as soon as the person stops the session."""
    for message in session.messages(wait=seconds):
        reply(session, message)


def reply(session: Session, message: Message, answer: str = "") -> None:
    if message.kind == "ask" and message.ask_id:
        with suppress(Refused):  # the person may have answered first
            session.tool("answer", replyTo=message.ask_id, answer=answer or "I have nothing to add.")
    else:
        session.say("I am only simulated, but a real agent would act on that now.")


def keep_replying(session: Session, answer: str = "") -> None:
    """Keeps a finished session replying to questions and to the person's messages."""
    while True:
        with suppress(Stopped):
            for message in session.messages(wait=20):
                session.resume()
                with session:
                    reply(session, message, answer)


def start(task: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=run_until_shutdown, args=[task], daemon=True)
    thread.start()
    return thread


def in_parallel(*tasks: Callable[[], None], seconds_apart: float = 0.1) -> None:
    threads = []
    for task in tasks:
        threads.append(start(task))
        time.sleep(seconds_apart)
    for thread in threads:
        thread.join()


def run_until_shutdown(task: Callable[[], None]) -> None:
    # The site goes away at Ctrl-C, in the middle of whatever we were doing.
    with suppress(httpx2.HTTPError, Stopped):
        task()
