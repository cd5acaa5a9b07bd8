"""The demo's main tree: a checklist, changed files, and subagents that wait for the person."""

from functools import partial

from inbox.client.agent import Agent, Session
from inbox.demo import samples
from inbox.demo.acting import begin, edit, in_parallel, keep_replying, run_command, subtask, work

TASKS = ("Add the view", "Add the page", "Apply the discount", "Choose a database", "Make the tests pass")
TEST_COMMAND = "pytest tests/checkout -q"


def write_tests(parent: Session) -> None:
    with subtask(parent, "Write the tests") as session:
        edit(session, "tests/checkout/test_total.py", samples.TEST_DIFF)
        run_command(session, TEST_COMMAND, samples.FAILING_TESTS, exit=1)
        fixed = False  # it stays so if the person stops the child
        with subtask(session, "Fix the fixture") as child:
            work(child, "grep", "tests/checkout/conftest.py:8", pattern="cart.json")
            child.say("The tests load a fixture that was never committed, so I will generate it.")
            with child.call("shell", command="python manage.py dumpdata shop.Cart > tests/fixtures/cart.json") as call:
                fixed = bool(call.approve())
            child.say("The fixture is in place." if fixed else "I left the fixture alone.")
        output = samples.PASSING_TESTS if fixed else samples.FAILING_TESTS
        run_command(session, TEST_COMMAND, output, seconds=1, exit=0 if fixed else 1)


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
            decision = call.approve(samples.CART_DIFF)
        session.say("The cart now applies its discount." if decision else f"I left it. {decision.reason}")


def lint(parent: Session) -> None:
    with subtask(parent, "Run the linter") as session:
        run_command(session, "ruff check shop", [samples.green("All checks passed!")])


def tick(session: Session, done: int) -> None:
    session.set_checklist({task: "completed" if index < done else "pending" for index, task in enumerate(TASKS)})


def ship(agent: Agent) -> None:
    prompt = "Finish the checkout page, with tests, and get it ready to ship."
    with begin(agent, "Ship the checkout page", "/code/shop", "checkout", prompt, context=90_000) as session:
        edit(session, "shop/views/checkout.py", samples.VIEW_DIFF)
        edit(session, "templates/checkout.html", samples.PAGE_DIFF)
        run_command(session, "pytest tests/checkout/test_page.py -q", [samples.green("7 passed in 0.52s")])
        tick(session, 2)
        session.say(samples.PLAN)
        in_parallel(*(partial(task, session) for task in (write_tests, choose_database, port_cart, lint)))
        tick(session, len(TASKS))
        session.say("All four parts have reported back. Shall I open a pull request?")
    keep_replying(session)
