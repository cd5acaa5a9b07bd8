"""The Usage page and its API, over a year of 100,000 sessions."""

import random

from tests.bench import seed
from tests.bench.report import Figure, Goal
from tests.bench.stored import median_ms
from tests.rig.site import Site

ROWS = ["usage"]
SESSIONS = 100_000
# Its midnight is on no whole hour of UTC, which makes a day the most work to add up.
ZONE = "Asia/Kathmandu"
PATHS = {
    "page, 30 days": "/usage/",
    "page, all time": "/usage/?period=all",
    "page, all time, one project": "/usage/?period=all&project=/projects/7",
    "page, all time, one model": "/usage/?period=all&model=model1",
    "API by day": f"/api/usage?by=day&zone={ZONE}",
    "API by project": "/api/usage?by=project",
    "API by model": "/api/usage?by=model",
    "API by source": "/api/usage?by=source",
}


def run(rows, options):
    with Site() as site:
        site.stop()
        seed.within(site, _store)
        site.start()
        days = site.get("/api/usage", zone=ZONE)["items"]
        assert round(sum(day["cost"] for day in days)) == SESSIONS / 4

        def fetch(path):
            site.api.get(path, headers={"X-Sessionsite-Zone": ZONE}).raise_for_status()

        return [
            Figure("usage", f"{name}, ms", median_ms(lambda path=path: fetch(path)), goal=Goal(at_most=100))
            for name, path in PATHS.items()
        ]


def _store():
    """Stores every session's spending, but of the sessions only the roots, since Usage reads no others."""
    from django.conf import settings

    from inbox import clock
    from inbox.models import Server, Session
    from inbox.models.amounts import Amounts
    from inbox.models.usage_sum import QUARTER_HOUR
    from inbox.store import ledger, rows
    from inbox.store.batch import writing

    chance = random.Random(1)
    roots, changes = [], []
    with writing() as batch:
        batch.save(server := Server(origin="page", url=settings.DISCOVER_URL, followed=False))
        for number in range(SESSIONS):
            tree, member = divmod(number, seed.TREE_SIZE)
            if not member:
                id, project = seed.session_id(tree), f"/projects/{chance.randrange(40)}"
                roots.append(Session(id=id, root_id=id, server=server, title=seed.title(tree), project=project))
            at = clock.now() - 365 * clock.DAY * number // SESSIONS
            line = ledger.Line(True, at - at % QUARTER_HOUR, f"model{chance.randrange(5)}")
            place = ledger.Place(roots[-1].id, roots[-1].project, "opencode")
            changes.append((seed.session_id(tree, member), line, place, Amounts(9000, 900, 90_000, 0, 0.25)))
        rows.upsert(Session, roots)
        ledger.write_changes(changes, batch.revision)
