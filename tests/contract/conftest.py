from contextlib import closing, contextmanager
from functools import partial

import pytest

from sessionsite.client import Agent
from tests.contract.drivers.claude_code import ClaudeCodeDriver
from tests.contract.drivers.opencode import OpenCodeDriver
from tests.contract.drivers.push import PushDriver
from tests.contract.drivers.push_agent import ScriptedAgent
from tests.rig.claude.program import ClaudeCode
from tests.rig.opencode import FILES
from tests.rig.wait import until


@contextmanager
def opencode(major, request, new_site):
    with request.getfixturevalue("shared_opencode")(major) as server:
        site = new_site(server).wait_following()
        yield OpenCodeDriver(server, site)
        # It must not see its server being reset.
        site.kill()


@contextmanager
def push(request, new_site):
    site = new_site()
    directory = site.home / "shop"
    (directory / "src").mkdir(parents=True)
    for path, text in FILES.items():
        (directory / path).write_text(text)
    token = site.run("token", "--role", "agent", "--project", directory)
    # With a time limit, a request that a failed test leaves pending cannot hold its thread for ever.
    with Agent(site.url, token, timeout=60) as client, closing(ScriptedAgent(client, directory)) as agent:
        yield PushDriver(agent, site)


@contextmanager
def claude_code(request, new_site):
    # Always for `touch` would otherwise allow every edit too.
    with ClaudeCode({"permissions": {"defaultMode": "default", "ask": ["Edit(src/**)"]}}) as program:
        site = new_site(program)
        site.run("connect", "claude")
        until(lambda: list((program.folder / "sessionsite/sites").iterdir()))
        yield ClaudeCodeDriver(program, site)
        site.kill()


KINDS = {"v1": partial(opencode, 1), "v2": partial(opencode, 2), "claude": claude_code, "push": push}


@pytest.fixture(params=KINDS)
def agent(request, new_site):
    """The driver of each kind in turn."""
    with KINDS[request.param](request, new_site) as driver:
        yield driver


@pytest.fixture
def site(agent):
    return agent.site
