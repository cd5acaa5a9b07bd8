"""An HTTP agent's wait, when another worker takes the decision."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from inbox.client import connection
from sessionsite.client import Agent
from tests.rig.services import Postgres, Redis


@pytest.fixture
def two_workers(new_site):
    with Postgres() as postgres, Redis() as redis:
        env = {"SESSIONSITE_DATABASE_URL": postgres.new_database(), "SESSIONSITE_REDIS_URL": redis.url}
        workers = [new_site(env=env), new_site(env=env)]
        yield workers
        for worker in workers:
            worker.kill()


def test_a_decision_on_one_worker_ends_a_poll_on_another(two_workers, monkeypatch):
    first, second = two_workers
    monkeypatch.setattr(connection, "POLL_SECONDS", 25)
    token = first.run("token", "--role", "agent", "--project", "shop")
    assert second.inbox() == []
    with Agent(first.url, token, timeout=25) as agent, ThreadPoolExecutor() as pool:
        session = agent.session("Deploy")
        request = session.request_approval("deploy")
        decision = pool.submit(request.wait)
        # A shorter poll that began later has run out, so the long one is waiting by now.
        assert session.messages(wait=0.3) == []
        second.decide(request.id, "allow")
        assert decision.result(10)
