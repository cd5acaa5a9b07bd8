"""A card quotes only what the agent said in the step that asks."""

from inbox.events import EntrySeen

pytest_plugins = ["tests.world"]


def step(world, key, at, words=""):
    world.tell(EntrySeen(session="a", key=key, kind="step", at=at))
    if words:
        world.tell(EntrySeen(session="a", key=f"{key}/text", kind="text", text=words, at=at + 1))


def test_an_earlier_steps_words_do_not_stand_above_a_command(world):
    world.start("a")
    step(world, "first", 1000, "I will add tax now.")
    step(world, "second", 2000)
    world.ask("a", "per_1", "rm -r build")
    browser = world.browser()
    assert "I will add tax now." not in browser.get("/inbox/").text

    world.tell(EntrySeen(session="a", key="second/text", kind="text", text="First I clean up.", at=2001))
    assert "First I clean up." in browser.get("/inbox/").text


def test_for_an_agent_with_no_steps_a_finished_call_ends_one(sessionsite):
    session = sessionsite.session("Work")
    session.say("I will add tax now.")
    with session.call("edit", path="tax.py"):
        pass
    session.request_approval("shell", command="rm -r build")
    assert "I will add tax now." not in sessionsite.browser.get("/inbox/").text

    other = sessionsite.session("Other")
    other.say("First I clean up.")
    other.request_approval("shell", command="rm -r dist")
    assert "First I clean up." in sessionsite.browser.get("/inbox/").text
