"""The shop's other trees: a wide fan-out that collides with the checkout, a long job in a worktree, and a failure."""

from contextlib import suppress
from functools import partial

from inbox.client.agent import Agent, Session
from inbox.demo import samples
from inbox.demo.acting import begin, edit, in_parallel, keep_replying, run_command, spend, subtask, work, write_slowly

# Each language, with the seconds that it takes.
LANGUAGES = {
    "French": 60,
    "German": 90,
    "Spanish": 120,
    "Dutch": 0,
    "Italian": 0,
    "Polish": 150,
    "Swedish": 180,
    "Japanese": 210,
    "Korean": 240,
    "Turkish": 270,
}
PARTS = 20


def translate_into(parent: Session, language: str, seconds: int) -> None:
    with subtask(parent, f"Translate into {language}") as session:
        if language == "German":
            spend(session)
            text = "The catalogue addresses the customer as both du and Sie, so I am changing every message to Sie."
            write_slowly(session, "thinking", text, 12)
        work(session, "translate", "214 messages translated", seconds, path=f"locale/{language.lower()}.po")


def fail_to_translate(parent: Session) -> None:
    with suppress(ValueError), subtask(parent, "Translate into Greek"):
        raise ValueError("locale/greek.po is not UTF-8.")


def translate(agent: Agent) -> None:
    prompt = "Mark the storefront's text for translation, and translate it."
    with begin(agent, "Translate the storefront", "/code/shop", "checkout", prompt, context=40_000) as session:
        edit(session, "shop/cart.py", samples.CART_LABEL_DIFF)
        edit(session, "templates/checkout.html", samples.PAGE_LABEL_DIFF)
        work(session, "shell", "214 messages", 3, command="python manage.py makemessages --all")
        tasks = [partial(translate_into, session, language, seconds) for language, seconds in LANGUAGES.items()]
        in_parallel(*tasks, partial(fail_to_translate, session), seconds_apart=0.4)
        session.say("Every language is translated but Greek, whose file is not UTF-8.")
    keep_replying(session)


def reindex(agent: Agent) -> None:
    prompt = "Make search find brands and descriptions too."
    with begin(agent, "Rebuild the search index", "/code/shop-search", "search", prompt, context=150_000) as session:
        edit(session, "shop/search.py", samples.SEARCH_DIFF)
        lines = [f"{samples.green('indexed')} {count:>5,} of 1,000 products" for count in range(200, 1001, 200)]
        for part in range(1, PARTS + 1):
            run_command(session, f"python manage.py reindex --part {part}/{PARTS}", lines, seconds=10)
        session.say("All 20,000 products are indexed.")
    keep_replying(session)


def check_payments(agent: Agent) -> None:
    with (
        suppress(ConnectionError),
        begin(agent, "Check the payment sandbox", "/code/shop", "checkout", "Is the sandbox up?") as session,
    ):
        spend(session)
        with session.call("webfetch", url="https://payments.example/health"):
            raise ConnectionError("The sandbox answered 503.")
    keep_replying(session)
