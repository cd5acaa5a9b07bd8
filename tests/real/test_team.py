"""Several workers serve one site, on PostgreSQL and Redis."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import psutil
import pytest
from playwright.sync_api import expect

from tests.rig.proxy import Proxy
from tests.rig.services import Postgres, Redis
from tests.rig.wait import until

REPLY = r"^POST .*/reply"


@pytest.fixture
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    with Redis() as server:
        yield server


@pytest.fixture
def line(oc2):
    with Proxy(oc2) as proxy:
        yield proxy


@pytest.fixture
def workers(postgres, redis, line, new_site):
    """Three, started together on an empty database."""
    env = {"SESSIONSITE_DATABASE_URL": postgres.new_database(), "SESSIONSITE_REDIS_URL": redis.url}
    sites = [new_site(line, env=env, start=False) for _ in range(3)]
    for site in sites:
        # No proxy stands in front, and a sign-in link would otherwise lead to the follower.
        site.env["SESSIONSITE_URL"] = site.url
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda site: site.start(), sites))


def followers(workers, line):
    """Those with a connection to OpenCode."""
    return [
        worker
        for worker in workers
        if any(
            link.status == psutil.CONN_ESTABLISHED and link.raddr.port == line.port
            for link in psutil.Process(worker.process.pid).net_connections("tcp")
        )
    ]


def healthy(workers):
    return all(worker.get("/healthz")["problems"] == [] for worker in workers)


def test_one_worker_follows_another_takes_over_and_twenty_racing_decisions_send_one_reply(oc2, line, workers, browser):
    root = oc2.start("Root", oc2.shell("touch a"))
    workers[0].wait_inbox()
    [follower] = followers(workers, line)
    others = [worker for worker in workers if worker is not follower]
    cards = browser.open(others[0]).locator("[data-item]")
    expect(cards).to_have_count(1)

    follower.kill()
    died = time.monotonic()
    oc2.start("Meanwhile", oc2.shell("touch b"))
    expect(cards).to_have_count(2)
    assert time.monotonic() - died < 10
    follower.start()
    item = next(item for item in follower.wait_inbox(2) if item["session_id"] == root)
    assert followers(workers, line) in ([others[0]], [others[1]])

    until(lambda: healthy(workers))
    together = Barrier(20)

    def decide(number):
        together.wait()
        return workers[number % 3].decide(item, "allow").status_code

    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(decide, range(20))) == [200] + [409] * 19
    oc2.finish(root)
    expect(cards).to_have_count(1)
    assert line.count(REPLY) == 1
    assert (oc2.directory / "a").exists()


@pytest.mark.long
def test_restarting_redis_or_postgres_loses_nothing_and_open_pages_catch_up(
    oc2, postgres, redis, line, workers, browser
):
    roots = [oc2.start("Before", oc2.shell("touch a"))]
    [first] = workers[0].wait_inbox()
    [follower] = followers(workers, line)
    other = next(worker for worker in workers if worker is not follower)
    page = browser.open(other)
    cards = page.locator("[data-item]")

    redis.stop()
    roots.append(oc2.start("Without Redis", oc2.shell("touch b")))
    expect(cards).to_have_count(2)
    expect(page.get_by_text("Redis cannot be reached")).to_be_visible()
    redis.start()
    until(lambda: healthy(workers))
    expect(page.get_by_text("Redis cannot be reached")).to_be_hidden()

    postgres.stop()
    roots.append(oc2.start("Without PostgreSQL", oc2.shell("touch c")))
    assert other.decide(first, "deny").status_code == 503
    expect(page.get_by_text("The database cannot be reached")).to_be_visible()
    oc2.wait_pending(3)
    postgres.start()
    expect(cards).to_have_count(3)
    until(lambda: healthy(workers))
    other.wait_inbox(3)
    assert len(followers(workers, line)) == 1

    for left in (2, 1, 0):
        cards.first.get_by_role("button", name="Allow").first.click()
        expect(cards).to_have_count(left)
    for root in roots:
        oc2.finish(root)
    assert all((oc2.directory / name).exists() for name in "abc")
    assert line.count(REPLY) == 3


def test_a_backup_taken_while_serving_brings_back_that_moment(oc2, postgres, new_site):
    site = new_site(oc2, env={"SESSIONSITE_DATABASE_URL": postgres.new_database()})
    root = oc2.start("Marmalade", oc2.shell("touch a"))
    [item] = site.wait_inbox()
    site.decide(item, "deny", text="Not now")
    oc2.finish(root)
    file = site.run("backup")
    later = site.run("token")
    refused = site.attempt("restore", file)
    assert refused.returncode == 1 and "stop" in refused.stderr
    assert site.stop() == 0

    assert site.attempt("restore", site.home / "site.log").returncode == 1
    site.run("restore", file)
    site.start()
    assert (site.item(item)["state"], site.item(item)["reason"]) == ("denied", "Not now")
    with site.client(later) as client:
        assert client.get("/api/trees").status_code == 401
    assert root in site.api.get("/search/", params={"q": "marmalade"}).text
    oc2.start("After", oc2.shell("touch b"))
    site.wait_inbox()
