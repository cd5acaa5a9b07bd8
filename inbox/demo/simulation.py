"""Simulated agents for `sessionsite demo`. They run nothing, but really wait for the person."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import httpx2

from inbox.client.agent import Agent, Message, Session, Stopped
from inbox.client.connection import Refused

ABOUT = {"agent": "simulated", "model": "no model"}
CART_DIFF = """--- shop/cart.py
+++ shop/cart.py
@@ -12,3 +12,4 @@
 def total(cart):
     prices = [line.price for line in cart.lines]
-    return sum(prices)
+    amount = sum(prices) - cart.discount
+    return round(amount, 2)
"""


def work(session: Session, tool: str, output: str, seconds: float = 0.5, **input: str) -> None:
    with session.call(tool, **input) as call:
        time.sleep(seconds)
        call.output = output
    session.spend(0.04 + len(output) / 2000)
    for message in session.messages():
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


@contextmanager
def subtask(parent: Session, title: str) -> Iterator[Session]:
    with parent.child(title) as session:
        yield session
    start(partial(keep_replying, session))


def start(task: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=run_until_shutdown, args=[task], daemon=True)
    thread.start()
    return thread


def in_parallel(*tasks: Callable[[], None]) -> None:
    threads = []
    for task in tasks:
        threads.append(start(task))
        time.sleep(0.1)
    for thread in threads:
        thread.join()


def run_until_shutdown(task: Callable[[], None]) -> None:
    # The site goes away at Ctrl-C, in the middle of whatever we were doing.
    with suppress(httpx2.HTTPError, Stopped):
        task()


def write_tests(parent: Session) -> None:
    with subtask(parent, "Write the tests") as session:
        work(session, "shell", "12 collected, 1 error: fixture 'cart' not found", command="pytest tests/checkout -q")
        fixed = False  # it stays so if the person stops the child
        with subtask(session, "Fix the fixture") as child:
            work(child, "grep", "tests/checkout/conftest.py:8", pattern="cart.json")
            child.say("The tests load a fixture that was never committed, so I will generate it.")
            with child.call("shell", command="python manage.py dumpdata shop.Cart > tests/fixtures/cart.json") as call:
                fixed = bool(call.approve())
            child.say("The fixture is in place." if fixed else "I left the fixture alone.")
        work(session, "shell", "12 passed" if fixed else "11 passed, 1 error", 2, command="pytest tests/checkout -q")


def choose_database(parent: Session) -> None:
    with subtask(parent, "Choose a database") as session:
        work(session, "read", "DATABASES = {}", path="shop/settings.py")
        choice = session.question("Which database should orders be stored in?", ["SQLite", "PostgreSQL"])
        session.say(f"Orders will be stored in **{choice or 'SQLite'}**.")


def port_cart(parent: Session) -> None:
    with subtask(parent, "Port the cart") as session:
        work(session, "read", "def total(cart): ...", path="shop/cart.py")
        session.say("`total` ignores the discount, and does not round.")
        with session.call("edit", path="shop/cart.py") as call:
            decision = call.approve(CART_DIFF)
        session.say("The cart now applies its discount." if decision else f"I left it. {decision.reason}")


def lint(parent: Session) -> None:
    with subtask(parent, "Run the linter") as session:
        work(session, "shell", "All checks passed!", command="ruff check shop")


def checkout(agent: Agent) -> None:
    with agent.session("Ship the checkout page", directory="~/code/shop", **ABOUT) as session:
        session.say("Finish the checkout page, with tests, and get it ready to ship.", "prompt")
        work(session, "shell", "M shop/checkout.html", command="git status --short")
        session.say("I will split this four ways:\n\n1. tests\n2. storage\n3. the cart\n4. lint")
        in_parallel(*(partial(task, session) for task in (write_tests, choose_database, port_cart, lint)))
        session.say("All four parts have reported back. Shall I open a pull request?")
    keep_replying(session)


def prices(agent: Agent) -> None:
    with agent.session("Import the price list", directory="~/code/billing", **ABOUT) as session:
        work(session, "shell", "1,204 prices imported", command="python import_prices.py 2027.csv")
        session.say("All 1,204 prices are imported. Shall I delete the old price table?")
    keep_replying(session, "Whole cents, in an integer column.")


def rounding(agent: Agent) -> None:
    with agent.session("Fix rounding in invoices", directory="~/code/billing", **ABOUT) as session:
        work(session, "grep", "billing/invoice.py:41", 1, pattern="round(")
        answer = session.ask("Import the price list", "Do you store prices as cents, or as decimals?")
        session.say(f"I was told: {answer}" if answer else "I got no answer, so I will assume cents.")
        work(session, "shell", "38 passed", 2, command="pytest billing -q")
        session.say("Invoices now round once, on the total.")
    keep_replying(session)


def payments(agent: Agent) -> None:
    # A tree of its own, since a child that has failed is folded away with the finished ones.
    with (
        suppress(ConnectionError),
        agent.session("Check the payment sandbox", directory="~/code/shop", **ABOUT) as session,
        session.call("webfetch", url="https://payments.example/health"),
    ):
        raise ConnectionError("The sandbox answered 503.")
    keep_replying(session)


def reindex(agent: Agent) -> None:
    with agent.session("Rebuild the search index", directory="~/code/shop", **ABOUT) as session:
        for part in range(1, 41):
            work(session, "shell", "500 products indexed", 3, command=f"python manage.py reindex --part {part}/40")
        session.say("All 20,000 products are indexed.")
    keep_replying(session)


def play(url: str, shop_token: str, billing_token: str) -> None:
    with Agent(url, shop_token) as shop, Agent(url, billing_token) as billing:
        trees = ((reindex, shop), (checkout, shop), (payments, shop), (prices, billing), (rounding, billing))
        in_parallel(*(partial(tree, agent) for tree, agent in trees))
