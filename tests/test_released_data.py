"""What version 0.1.0 stored opens whole. `tests/released/fill.py` shows what that is."""

import gzip
import json
from contextlib import closing

import pytest

from tests.released.install import install_released, released_backup
from tests.released.make import FOLDER, run_script
from tests.rig.site import Site

RECORD = json.loads(gzip.decompress((FOLDER / "record.json.gz").read_bytes()))
# What a card shows and offers may grow. The pages are searched for what it must still show.
MAY_CHANGE = {"items": {"detail", "actions"}}
ON_PAGES = {
    "/": ["Add tax to the cart", "Work out rates", "Release 1.4", "Blog that is idle"],
    "/inbox/": [
        *("touch pending.txt", "touch draft.txt", "src/cart.py", "vat_rate", "Which channel?", "stable"),
        *("Which currency for invoice 5?", "Words that ada typed to allow"),
        *("Prices changed (pending)", "Count the orders (pending)", "make ses_looping"),
        *("Invents ids", "Spends too much", "Talks too much", "Makes no progress"),
    ],
    "/history/": ["touch allow.txt", "Not on a Friday", "touch expired.txt", "Count the orders (deny)"],
    "/history/decisions.csv": ["touch always.txt", "stable", "Words that ada typed to answer", "Euros, always."],
    "/rules/": [
        "touch allow_call.txt",
        "edits inside /projects/shop",
        "$1.50",
        "$37",
        "not counting estimates",
        "spawn",
    ],
    "/settings/": ["ntfy", "with commands", "added by ada"],
    "/servers/": ["one.invalid", "two.invalid", "Release bot"],
    "/access/": ["owner", "bob"],
    "/sessions/ses_root/": ["add tax for the café", "arithmetic", "pytest checkout", "Work out rates"],
    "/sessions/ses_leaf/": ["The provider is overloaded", "sleep 9"],
    "/sessions/ses_idle/": ["This one was read", "This one failed", "This one is queued"],
    "/sessions/ses_root/timeline/": ["Work out rates", "Look it up"],
}
RUNNING_WITH_A_REVIEW = {"ses_asker0", "ses_asker5", "ses_billing"}
CREDENTIALS = {
    "reads": {"operator": 200, "viewer": 200, "revoked": 401, "removed": 401},
    "decides": {"viewer": 403, "operator": 200},
    "passwords": {"ada": True, "bob": True, "eve": False},
    "link": 302,
    "agent's requests": ["allowed", "answered"],
    "agent's messages": ["Mind the changelog"],
}


def as_now_read(kind, id, old):
    """The same stored facts, where this version reports them differently on purpose."""
    if kind == "sessions" and id in RUNNING_WITH_A_REVIEW:
        return old | {"state": "waiting", "tree_state": "waiting"}
    if kind == "items" and "edited" in old["detail"]:
        return old | {"summary": old["detail"]["edited"]}
    return old


def restore(site):
    """Over a database that this version made."""
    site.run("token")
    site.run("restore", released_backup(site))


@pytest.mark.parametrize(
    ("database", "arrive"),
    [
        ("sqlite", install_released),
        pytest.param("sqlite", restore, marks=pytest.mark.real),
        pytest.param("postgresql", install_released, marks=pytest.mark.real),
        pytest.param("postgresql", restore, marks=pytest.mark.real),
    ],
)
def test_all_that_the_released_version_stored_is_found(request, database, arrive):
    postgres = request.getfixturevalue("shared_postgres") if database == "postgresql" else None
    with closing(Site(postgres=postgres, fork=True)) as site:
        arrive(site)
        found = run_script(site, "read.py", json.dumps(RECORD["credentials"]))

    assert found["api"]["search"] == RECORD["api"]["search"]
    for kind in ("sessions", "calls", "messages", "items"):
        assert found["api"][kind].keys() == RECORD["api"][kind].keys()
        for id, old in RECORD["api"][kind].items():
            fields = old.keys() - MAY_CHANGE.get(kind, set())
            new = found["api"][kind][id]
            expected = as_now_read(kind, id, old)
            assert {field: new[field] for field in fields} == {field: expected[field] for field in fields}
    for id, old in RECORD["api"]["items"].items():
        assert bool(found["api"]["items"][id]["actions"]) == bool(old["actions"]), id
    spent = {"opencode": 0, "push": 0}
    for session in found["api"]["sessions"].values():
        spent[session["source"]] += session["cost"]
    assert spent["opencode"]
    assert dict.fromkeys(spent, 0) | {group["key"]: group["cost"] for group in found["usage"]} == pytest.approx(spent)
    missing = [(path, text) for path, texts in ON_PAGES.items() for text in texts if text not in found["pages"][path]]
    assert not missing
    assert found["credentials"] == CREDENTIALS
