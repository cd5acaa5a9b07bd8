"""Trees that ended on earlier days, so that the Usage page has something to chart."""

from typing import Any, NamedTuple

from inbox import clock
from inbox.client.agent import Agent
from inbox.demo.acting import CONTEXT_LIMIT, MODEL
from inbox.sync import backfill

SMALL_MODEL = "simulated/small"


class PastTree(NamedTuple):
    days_ago: int
    title: str
    model: str
    dollars: float
    last_words: str


SHOP = [
    PastTree(9, "Upgrade Django", MODEL, 6.4, "The suite passes on the new version."),
    PastTree(6, "Add product reviews", MODEL, 9.1, "Customers can review what they have bought."),
    PastTree(5, "Resize the product photos", SMALL_MODEL, 1.3, "Each photo now comes in three sizes."),
    PastTree(2, "Speed up the catalogue", MODEL, 7.8, "The page makes 4 queries, down from 212."),
    PastTree(1, "Fix the flaky sign-in test", SMALL_MODEL, 2.2, "It depended on the order of two requests."),
]
BILLING = [
    PastTree(7, "Send invoices as PDF", MODEL, 4.6, "Each invoice's email has its PDF attached."),
    PastTree(3, "Add credit notes", MODEL, 5.2, "A refund now makes a credit note."),
    PastTree(1, "Update the VAT rates", SMALL_MODEL, 0.9, "Three countries had changed theirs."),
]


def report(agent: Agent, checkout: str, trees: list[PastTree]) -> None:
    by_id = {tree.title.lower().replace(" ", "-"): tree for tree in trees}
    events = [event | {"session": id} for id, tree in by_id.items() for event in events_of(tree, checkout)]
    agent.request("POST", "events", {"events": events})
    for id in by_id:
        backfill.mark_opened(id)  # or each would be the person's turn


def events_of(tree: PastTree, checkout: str) -> list[dict[str, Any]]:
    start = clock.now() - tree.days_ago * clock.DAY
    end = start + int(tree.dollars * 200) * clock.SECOND
    place = {"directory": checkout, "checkout": checkout, "branch": "main"}
    tokens = {"input": int(tree.dollars * 100_000), "output": int(tree.dollars * 20_000)}
    return [
        {"type": "session", "title": tree.title, "model": tree.model, "created_at": start, "updated_at": start} | place,
        {"type": "session", "context_limit": CONTEXT_LIMIT},
        {"type": "state", "state": "working", "at": start},
        {"type": "entry", "key": "step", "kind": "step", "cost": tree.dollars, "tokens": tokens, "at": start + 1},
        {"type": "entry", "key": "text", "kind": "text", "text": tree.last_words, "at": end - 1},
        {"type": "session", "cost": tree.dollars, "updated_at": end},
        {"type": "state", "state": "idle", "at": end},
    ]
