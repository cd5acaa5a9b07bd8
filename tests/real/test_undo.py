"""Undo and redo in OpenCode, while we watch and while we are down."""

import pytest

from tests.contract.drivers.base import TURN_COST
from tests.rig.wait import until


def say(oc, session, word):
    turns = len(oc.model.requests(session))
    oc.prompt(session, {"say": f"Counted {word}."}, label=word)
    until(lambda: len(oc.model.requests(session)) > turns)
    oc.finish(session)


def undo_last_prompt(oc, session):
    messages = [message.get("info", message) for message in oc.messages(session)]
    last = [message["id"] for message in messages if message.get("role", message.get("type")) == "user"][-1]
    path = f"/session/{session}/revert" if oc.major == 1 else f"/api/session/{session}/revert/stage"
    oc.api("POST", path, {"messageID": last})


def redo(oc, session):
    if oc.major == 1:
        oc.api("POST", f"/session/{session}/unrevert")
    else:
        oc.api("DELETE", f"/api/session/{session}/revert")


def test_an_undone_message_is_marked_and_out_of_search_and_last_words_but_its_cost_stays(oc, site):
    def expect_replies(**undone):
        def replies():
            entries = site.api.get(f"/api/sessions/{root}/entries").json()["items"]
            return {entry["text"]: entry["undone"] for entry in entries if entry["kind"] == "text"}

        expected = {f"Counted {word}.": value for word, value in undone.items()}
        until(lambda: replies() == expected, message=f"the replies {expected}")
        for word, value in undone.items():
            assert bool(site.api.get("/api/search", params={"q": word}).json()["items"]) != value
        standing = [text for text, value in expected.items() if not value]
        assert site.api.get(f"/api/sessions/{root}").json()["last_words"] == standing[-1]
        until(lambda: site.session(root)["cost"] == pytest.approx(len(undone) * TURN_COST))

    root = oc.create("Fruit")
    say(oc, root, "apples")
    say(oc, root, "pears")
    expect_replies(apples=False, pears=False)
    undo_last_prompt(oc, root)
    expect_replies(apples=False, pears=True)
    redo(oc, root)
    expect_replies(apples=False, pears=False)
    undo_last_prompt(oc, root)
    say(oc, root, "plums")
    expect_replies(apples=False, pears=True, plums=False)

    site.kill()
    undo_last_prompt(oc, root)
    say(oc, root, "figs")
    say(oc, root, "dates")
    undo_last_prompt(oc, root)
    site.start()
    expect_replies(apples=False, pears=True, plums=True, figs=False, dates=True)
