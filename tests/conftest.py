"""Fixtures for tests against real servers and a real browser. `-m "not real"` leaves those tests out."""

import asyncio
import os
import runpy
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from unittest.mock import patch

import pytest
from django.conf import settings as django_settings
from django.db import connections
from hypothesis import settings

from sessionsite.client import Agent
from tests.rig.browser import Browser, launch_chromium
from tests.rig.claude.program import ClaudeCode
from tests.rig.opencode import OpenCode
from tests.rig.proxy import Proxy
from tests.rig.services import Postgres
from tests.rig.site import COMMAND, Site
from tests.rig.wait import until

REAL_FIXTURES = {"shared_opencode", "new_opencode", "claude", "new_site", "chromium"}
REAL_ON_BOTH_DATABASES = {"test_main_job", "test_decisions"}
# Slow, and they run no query that other tests do not.
ON_SQLITE_ALONE = {"test_frames", "test_guard", "test_markup", "test_mutations", "test_roles", "test_testing"}
SITES = pytest.StashKey[list]()

settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None)
settings.register_profile("thorough", max_examples=2000, deadline=None)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="put the test database and every Site on PostgreSQL")


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite: is about SQLite itself; under --postgres its Sites keep SQLite")
    config.addinivalue_line("markers", "postgres: is about PostgreSQL itself, so it runs only under --postgres")
    config.addinivalue_line("markers", "long: takes over ten seconds, so it starts first")
    config.addinivalue_line("markers", "both_databases: a test that CI runs again under --postgres")
    config.addinivalue_line("markers", "cold_start: its Sites start as a user's do, in a new Python with no data")
    config.addinivalue_line("markers", "real: runs a real OpenCode, Sessionsite or browser, or another process")


def pytest_itemcollected(item):
    if REAL_FIXTURES.intersection(item.fixturenames):
        item.add_marker("real")
    if should_run_on_postgres(item):
        item.add_marker("both_databases")


def should_run_on_postgres(item):
    if item.get_closest_marker("real"):
        return item.path.stem in REAL_ON_BOTH_DATABASES and not runs_on_other_source(item)
    uses_database = "django_db_setup" in item.fixturenames or item.get_closest_marker("django_db") or item.cls
    return uses_database and item.path.stem not in ON_SQLITE_ALONE


def runs_on_other_source(item):
    """PostgreSQL gets only the OpenCode 2 variant of a real test."""
    return "v1" in item.name or "[push]" in item.name or "[claude]" in item.name or "oc1" in item.fixturenames


@pytest.hookimpl(wrapper=True)
def pytest_xdist_auto_num_workers():
    """A real test spends part of its time waiting, so it takes more workers than cores to keep them busy."""
    cores = yield
    return cores + 2


def pytest_collection_modifyitems(config, items):
    left_out = [item for item in items if needs_other_database(item)]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]
    # The longest go first, so that no worker is still in one when the others have finished.
    items.sort(key=lambda item: (not item.get_closest_marker("long"), not item.get_closest_marker("real")))


def needs_other_database(item):
    """A process has one test database, though each Site can have its own."""
    if item.config.getoption("postgres"):
        return item.get_closest_marker("sqlite") and "new_site" not in item.fixturenames
    return item.get_closest_marker("postgres")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and call.when == "call":
        report.sections += [(f"Sessionsite at {site.url}", site.log) for site in item.stash.get(SITES, [])]
    return report


@pytest.fixture(scope="session")
def shared_postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request, django_db_modify_db_settings):
    """Under --postgres, the database is set up just as SESSIONSITE_DATABASE_URL would have it."""
    if request.config.getoption("postgres"):
        url = request.getfixturevalue("shared_postgres").new_database()
        with patch.dict(os.environ, {"SESSIONSITE_DATABASE_URL": url}, clear=True):
            team = runpy.run_path(str(request.config.rootpath / "sessionsite/settings.py"))
        django_settings.TEAM = True
        connections.settings["default"].update(connections.configure_settings(team["DATABASES"])["default"])
        del connections["default"]


@pytest.fixture(scope="session")
def django_db_keepdb(request, django_db_keepdb):
    """PostgreSQL will not drop a database that a thread is still connected to, and the whole server goes anyway."""
    return django_db_keepdb or request.config.getoption("postgres")


@pytest.fixture(scope="session")
def shared_opencode():
    """Lends one server of each version to test after test, since a boot costs seconds and a reset does not."""
    servers = {}

    @contextmanager
    def borrow(major):
        server = servers.pop(major, None) or stack.enter_context(OpenCode(major))
        yield server
        # One that cannot be reset is not lent again.
        server.reset()
        servers[major] = server

    with ExitStack() as stack:
        yield borrow


@pytest.fixture(params=[1, 2], ids=["v1", "v2"])
def oc(request, shared_opencode):
    """Each version in turn, with no sessions and a new project. A test may kill it."""
    with shared_opencode(request.param) as server:
        yield server


@pytest.fixture
def oc1(shared_opencode):
    with shared_opencode(1) as server:
        yield server


@pytest.fixture
def oc2(shared_opencode):
    with shared_opencode(2) as server:
        yield server


@pytest.fixture
def new_opencode():
    """Makes an OpenCode for this test alone: with other settings, as a service, or to be booted later."""

    def make(major, *, boot=True, **options):
        server = OpenCode(major, **options)
        stack.callback(server.close)
        if boot:
            server.boot()
        return server

    with ExitStack() as stack:
        yield make


@pytest.fixture
def claude():
    """A Claude Code folder with no sessions yet."""
    with ClaudeCode() as program:
        yield program


@pytest.fixture(scope="session")
def site_template():
    """Gives a migrated Site to copy: on SQLite, or on this PostgreSQL server."""

    @cache
    def template(postgres):
        return stack.enter_context(closing(Site(postgres=postgres, fork=True))).migrate()

    with ExitStack() as stack:
        yield template


@pytest.fixture
def new_site(request, site_template):
    """Makes a Site, for a test that chooses what it follows or when it starts."""
    # Fixtures end in reverse order, and a site must not see its server being reset.
    for name in ("oc", "oc1", "oc2", "new_opencode", "claude"):
        if name in request.fixturenames:
            request.getfixturevalue(name)

    on_postgres = request.config.getoption("postgres") and not request.node.get_closest_marker("sqlite")
    postgres = request.getfixturevalue("shared_postgres") if on_postgres else None
    template = None if request.node.get_closest_marker("cold_start") else site_template(postgres)

    def make(*servers, start=True, **options):
        # A fork skips what Python does at exit, which is when the demo removes its data.
        is_warm = template is not None and options.get("command") != "demo"
        site = Site(*servers, postgres=postgres, template=template if is_warm else None, fork=is_warm, **options)
        stack.callback(site.close)
        request.node.stash.setdefault(SITES, []).append(site)
        return site.start() if start else site

    with ExitStack() as stack:
        yield make


@pytest.fixture
def site(oc, new_site):
    """A running Site that follows `oc`."""
    return new_site(oc).wait_following()


@pytest.fixture
def agent_site(new_site):
    """An HTTP agent, and the Site that it has joined."""
    site = new_site()
    with Agent(site.url, site.run("token", "--role", "agent", "--project", "shop")) as agent:
        yield agent, site


@pytest.fixture
def proxy(oc):
    """A breakable line to `oc`, for `new_site(proxy)`."""
    with Proxy(oc) as line:
        yield line


@pytest.fixture(scope="session")
def chromium():
    """Chromium and Playwright's event loop.

    Playwright leaves that loop marked as running in this thread, which makes the ORM, `async_to_sync` and
    `asyncio.run` refuse to work. So the mark is set only during a test that has a `browser`.
    """
    with launch_chromium() as launched:
        loop = asyncio.get_running_loop()
        asyncio._set_running_loop(None)
        yield launched, loop
        asyncio._set_running_loop(loop)


@pytest.fixture
def browser(chromium):
    launched, loop = chromium
    asyncio._set_running_loop(loop)
    try:
        with Browser(launched) as pages:
            yield pages
    finally:
        asyncio._set_running_loop(None)


@pytest.fixture
def page(site, browser):
    """The overview of `site`, signed in, on a desktop."""
    return browser.open(site)


@pytest.fixture
def talking(request, oc, new_site):
    """A Site whose agent tools are on, and have reached `oc`'s project. An indirect parameter is its program."""
    site = new_site(oc, env={"XDG_CONFIG_HOME": str(oc.home / ".config")}, program=getattr(request, "param", COMMAND))
    until(lambda: "Following OpenCode" in site.log)
    site.run("tools", "on")
    if oc.major == 1:
        # Enough for 1.x to read the plugin, and far quicker than a restart.
        oc.api("POST", "/global/dispose")
    oc.wait_tools(oc.directory)
    until(lambda: not site.trees(), message="the probes to be gone")
    yield site
    (oc.home / ".config/opencode/plugins/sessionsite.js").unlink(missing_ok=True)
