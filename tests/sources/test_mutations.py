"""Real events, damaged at random, through a translator and into the database."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

from django.db import transaction

from inbox import clock, projection
from inbox.models import Entry, InboxItem, Server, Session
from inbox.store.batch import writing
from tests.rig.model import together

ROUNDS = 150
RUN_EVENTS = ("session.status", "session.execution.")
DROP = object()
ODD = [DROP, None, True, -1, 0.5, 2**63, 10**400, 1e308, float("nan"), "", "a\0b", "\ud83d", "x" * 5000]
ODD += [[], [None], [[1]], {}, {"\0": "\udc00"}]


def record(oc):
    """The events, and the ids of a bystander's tree, which waits while another does a bit of everything."""
    stream, recorded = oc.events(), []
    next(stream)

    def read():
        for event in stream:
            recorded.append(event)
            if "The end" in json.dumps(event):
                return

    reader = ThreadPoolExecutor(1)
    reading = reader.submit(read)
    reader.shutdown(wait=False)
    bystander = oc.start("Bystander", oc.shell("touch mine"), oc.delegate("Late", {"say": "Late words"}))
    [waiting] = oc.wait_pending()
    child = oc.delegate("Child", oc.question("Which?", "left", "right"))
    root = oc.start("Root", {"say": "Two things"} | together(oc.write("src/a.py", "a"), child), {"fail": 400})
    for request in oc.wait_pending(3):
        if request.kind == "question":
            oc.answer(request, "left")
        elif request != waiting:
            oc.reply(request)
    oc.finish(root)
    oc.reply(waiting)
    oc.finish(bystander)
    oc.create("The end")
    reading.result(30)
    stream.close()
    return recorded, [bystander, *oc.children(bystander)]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mutate(text, dice):
    if dice.random() < 0.05:
        return text[: dice.randrange(len(text))]
    event = json.loads(text)
    holder, key = dice.choice(list(places(event)))
    holder[key] = dice.choice(ODD)
    if holder[key] is DROP:
        del holder[key]
    return json.dumps(event)


def play(oc, texts, ids):
    """These sessions' rows, less our clock and the project (which an event may rename), and whether any run is left."""
    with transaction.atomic():
        server = Server.objects.create(origin="flag", url=oc.url, kind=f"opencode{oc.major}", up=True)
        server.source.projects.clear()
        translate = server.source.translator()
        stamped_events = [(clock.stamp(), event) for text in texts for event in translate(text)]
        # Not `apply`, which would hide an exception.
        with writing() as batch:
            projection.apply_in(batch, server, stamped_events)
        sessions = Session.objects.filter(id__in=ids).order_by("id")
        entries = Entry.objects.filter(session_id__in=ids).order_by("ref")
        rows = (
            list(sessions.values("id", "path", "title", "run", "requests", "reported_cost", "below_cost", "active")),
            list(entries.values("ref", "kind", "status", "name", "text", "input", "binding__child_id", "cost")),
            list(InboxItem.objects.filter(session_id__in=ids).values("id", "state", "detail")),
        )
        busy = Session.objects.filter(run="working").exists()
        transaction.set_rollback(True)
    return rows, busy


def test_damaged_events_raise_nothing_and_harm_no_other_session(oc, db):
    recorded, ids = record(oc)
    texts = [json.dumps(event) for event in recorded]
    whole, _ = play(oc, texts, ids)
    sessions, entries, items = whole
    assert {(session["title"], session["run"]) for session in sessions} == {("Bystander", "idle"), ("Late", "idle")}
    assert "Late words" in [entry["text"] for entry in entries]
    assert [item["state"] for item in items] == ["allowed"]

    for seed in range(ROUNDS):
        dice = random.Random(seed)
        rate = dice.choice([0.1, 0.5, 1])
        spared = [*ids, *RUN_EVENTS] if seed % 2 else ids
        damaged = [
            text if any(word in text for word in spared) or dice.random() > rate else mutate(text, dice)
            for text in texts
        ]
        rows, busy = play(oc, damaged, ids)
        assert rows == whole, f"seed {seed}"
        assert not (busy and seed % 2), f"seed {seed}: the end of a run came whole, and was lost"
