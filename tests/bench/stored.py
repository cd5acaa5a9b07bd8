"""Every page, list, form and command with a long history stored, and on shapes that nothing was tuned to."""

import random
import statistics
import time
from itertools import product
from urllib.parse import urlencode

from tests.bench import seed
from tests.bench.load import Memory
from tests.bench.report import Figure, Goal
from tests.rig.site import Site

SESSIONS, ENTRIES, PROJECTS = 10_000, 20, 40
WORDS = [
    f"{a}{b}{c}"
    for a in ("re", "con", "de", "in", "")
    for b in ("fact", "struct", "port", "vert", "duct")
    for c in ("", "or", "ion", "ed")
]
ROOT = "ses_0_1200_0"
HISTORY = {
    "overview": "/",
    "inbox": "/inbox/",
    "session": f"/sessions/{ROOT}/",
    "timeline": f"/sessions/{ROOT}/timeline/",
    "history": "/history/?since=1",
    "history, allowed": "/history/?state=allowed&since=1",
    "history, filtered": "/history/?state=denied&project=/projects/7&since=1",
    "settings": "/settings/",
    "rules": "/rules/",
    "new session": "/new/",
    "API trees": "/api/trees",
    "API tree": f"/api/trees/{ROOT}",
    "API tool calls": f"/api/sessions/{ROOT}/tool-calls",
    "API inbox, allowed": "/api/inbox?state=allowed",
    "search, common word": "/search/?q=factor",
    "search, rare word": "/search/?q=file1200",
    "search, two words in a project": "/search/?q=report+deduction&project=/projects/7",
    "search, no words, failed": "/search/?state=failed",
    "search, a start that 2,000 words share": "/search/?q=fil",
    "search, a word in half of all entries, with a filter that none passes": "/search/?q=grep&server=99",
    # These read much of an index, and so grow with it.
    "search, a long start that 111 words share": "/search/?q=file12&state=waiting",
    "history, by someone who has decided nothing": "/history/?by=nobody&since=1",
    "history, a common kind with an outcome that none has": "/history/?kind=permission&state=expired&since=1",
}
# Values that most rows pass, that few do, and that none does.
FILTERS = {
    "history": {
        "since": ["1"],
        "project": ["", "/projects/7"],
        "state": ["", "allowed", "expired"],
        "kind": ["", "permission", "spawn"],
        "by": ["", "open", "nobody"],
    },
    "search": {
        "q": ["", "grep", "file1", "file12", "file1200"],
        "project": ["", "/projects/7"],
        "server": ["", "1", "99"],
        "state": ["", "idle", "failed", "waiting", "archived"],
    },
}
# After `_lean`: the oldest half of all sessions are in one project, the next 45% in another, and both are archived.
LOPSIDED = {
    "overview, with 95% archived": "/",
    "history, page 1,900": "/history/?since=1&page=1900",
    "search, a common word in a large project that has just ended": "/search/?q=grep&project=/later",
    "search, a common word in the oldest half": "/search/?q=grep&project=/earlier",
}
SHAPES = {
    "50 levels deep": "/sessions/deep49/",
    "5,000 finished children": "/sessions/wide/",
    "5,000 calls": "/sessions/long/",
    "5,000 calls, timeline": "/sessions/long/timeline/",
    "5,000 children, timeline": "/sessions/wide/timeline/",
    "5,000 calls, API, 1,000 of them": "/api/sessions/long/tool-calls?limit=1000",
    "sixty outputs of 6 MB": "/sessions/big/",
    "sixty long Markdown texts": "/sessions/wordy/",
    "500 projects, overview": "/",
    "500 projects, settings": "/settings/",
}


def median_ms(action, runs=9):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        action()
        times.append((time.perf_counter() - start) * 1000)
    return statistics.median(times)


def fetch_ms(site, path, runs=9):
    site.api.get(path).raise_for_status()
    return median_ms(lambda: site.api.get(path), runs)


def every_mix(page):
    names, values = FILTERS[page].keys(), FILTERS[page].values()
    return [f"/{page}/?{urlencode(dict(zip(names, mix, strict=True)))}" for mix in product(*values)]


def time_goal(name):
    return Goal(at_most=100 if name.startswith("search") else 50)


def history(options):
    with Site() as site:
        site.stop()
        seed.within(site, _store_history)
        seed.within(site, _multiply, 10)
        site.start()
        with Memory(site) as memory:
            for name, path in HISTORY.items():
                yield f"{name}, ms", fetch_ms(site, path, 15), time_goal(name)
            for page in FILTERS:
                times = [fetch_ms(site, path, 3) for path in every_mix(page)]
                yield f"{page}, {len(times)} mixes of filters, the slowest, ms", max(times), time_goal(page)
            yield "CSV of 100,000 decisions, ms", median_ms(lambda: site.api.get("/history/decisions.csv"), 1), None
        yield memory.figure
        seed.within(site, _lean)
        for name, path in LOPSIDED.items():
            yield f"{name}, ms", fetch_ms(site, path), time_goal(name)
        for command in (["token"], ["link"], ["doctor"], ["backup", site.home]):
            yield f"sessionsite {command[0]}, ms", median_ms(lambda words=command: site.attempt(*words), 1), None


def shapes(options):
    with Site() as site:
        seed.within(site, _store_shapes)
        site.api.get("/healthz")  # making its token is no part of the first page
        for name, path in SHAPES.items():
            first = median_ms(lambda path=path: site.api.get(path).raise_for_status(), 1)
            yield f"{name}, first ms", first, None
            yield f"{name}, ms", fetch_ms(site, path, 3), None


def forms(options):
    """An agent's calls and a person's, each through the API."""
    from sessionsite.client import Agent

    with Site() as site, Agent(site.url, site.run("token", "--role", "agent", "--project", "shop")) as agent:
        session, api = agent.session("Timed"), site.api
        requests = [session.request_approval("shell", command=f"ls {n}") for n in range(9)]
        batch = [{"type": "entry", "kind": "text", "text": "Some words."}] * 1000
        keys = map(str, range(10**6))
        for name, action in {
            "one event": lambda: session.say("Some words."),
            "1,000 events": lambda: session.report(*(event | {"key": f"k{next(keys)}"} for event in batch)),
            "decide": lambda: site.decide(requests.pop().id, "allow").raise_for_status(),
            "message": lambda: site.send(session.id, "Hello").raise_for_status(),
            "budget": lambda: api.put(f"/api/trees/{session.id}/budget", json={"amount": 5}).raise_for_status(),
            "stop": lambda: site.stop_session(session.id).raise_for_status(),
        }.items():
            yield f"{name}, ms", median_ms(action), None


ROWS = {row.__name__: row for row in (history, shapes, forms)}


def run(rows, options):
    for row in rows if options.only != "peer" else ():
        for name, value, goal in ROWS[row](options):
            yield Figure(row, name, value, goal=goal)


def _tell(reported):
    from inbox import clock, projection
    from inbox.models import Server
    from inbox.store.batch import writing

    with writing() as batch:
        batch.save(server := Server.objects.first() or Server(origin="flag", version="2.2.5", followed=False))
    projection.apply(server, [(clock.stamp(), event) for event in reported])


def _store_history():
    from inbox import clock, events

    words, reported, first = random.Random(0), [], clock.now() - SESSIONS * clock.MINUTE
    for n in range(SESSIONS):
        tree, member = divmod(n, 5)
        id, at = f"ses_0_{tree}_{member}", first + n * clock.MINUTE
        about = {"title": " ".join(words.sample(WORDS, 3)), "project": f"/projects/{tree % PROJECTS}", "created_at": at}
        reported.append(
            events.SessionSeen(session=id, parent=f"ses_0_{tree}_0" if member else None, cost=0.01, **about)
        )
        reported.append(
            events.RequestSeen(session=id, id=f"per_{id}", kind="permission", input={"command": "make"}, at=at)
        )
        reported.append(events.RequestSettled(session=id, id=f"per_{id}", state="allowed" if n % 10 else "denied"))
        for k in range(ENTRIES):
            text = " ".join(words.choices(WORDS, k=12))
            kind = ("step", "text", "call", "call")[k % 4]
            fields = (
                {"name": "shell", "input": {"command": f"grep {words.choice(WORDS)} file{tree}"}}
                if kind == "call"
                else {}
            )
            reported.append(
                events.EntrySeen(session=id, key=str(k), kind=kind, text=text * (kind != "step"), at=at + k, **fields)
            )
        reported.append(events.StateSeen(session=id, state="idle" if n % 50 else "failed", at=at + ENTRIES))
        if len(reported) > 20_000 or n == SESSIONS - 1:
            _tell(reported)
            reported = []


def _multiply(times):
    """Copies every row under new ids, in SQL: the projection would take minutes."""
    from django.db import connection, transaction

    from inbox.models import Entry, InboxItem, Session

    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("PRAGMA cache_size = -500000")
        for model, key in ((Session, "id"), (Entry, "session_id"), (InboxItem, "session_id")):
            columns = [field.column for field in model._meta.concrete_fields if not field.auto_created]
            ids = {"id", "ref", "session_id", "parent_id", "root_id", "path"}
            for copy in range(1, times):
                values = [
                    f"replace({name}, 'ses_0_', 'ses_{copy}_')" if name in ids else f'"{name}"' for name in columns
                ]
                table, names = model._meta.db_table, ", ".join(f'"{name}"' for name in columns)
                cursor.execute(
                    f"INSERT INTO {table} ({names}) SELECT {', '.join(values)} FROM {table} WHERE {key} < 'ses_1'"
                )


def _lean():
    from django.db import connection

    with connection.cursor() as cursor:
        for project, hundredths in (("/later", 95), ("/earlier", 50)):
            cursor.execute(
                "UPDATE inbox_session SET project = %s, archived_here = parent_id = '' WHERE id IN (SELECT session_id"
                " FROM inbox_entry WHERE kind = 'step' AND id < (SELECT max(id) FROM inbox_entry) * %s / 100)",
                [project, hundredths],
            )


def _store_shapes():
    from inbox import clock
    from inbox.events import EntrySeen, SessionSeen

    def session(id, parent=None, project="/shapes"):
        return SessionSeen(session=id, parent=parent, title=id, project=project)

    def call(id, n, **fields):
        at = clock.now() - clock.HOUR + n * 500
        return EntrySeen(
            session=id,
            key=str(n),
            kind="call",
            name="shell",
            input={"command": f"echo {n}"},
            at=at,
            ended_at=at + 200,
            **fields,
        )

    markdown = "## A heading\n\nSome **bold** words, and `code`.\n\n- one\n- two\n\n" * 60
    _tell([session(f"deep{n}", f"deep{n - 1}" if n else None) for n in range(50)])
    _tell([session("wide"), *(session(f"wide{n}", "wide") for n in range(5000))])
    _tell([call("wide", n, child=f"wide{n}") for n in range(5000)])
    _tell([session("long"), *(call("long", n) for n in range(5000))])
    _tell([session("big"), *(call("big", n, text="x" * 6_000_000) for n in range(60))])
    _tell(
        [
            session("wordy"),
            *(EntrySeen(session="wordy", key=str(n), kind="text", text=f"{markdown}{n}") for n in range(60)),
        ]
    )
    _tell([session(f"project{n}", project=f"/projects/{n}") for n in range(500)])
