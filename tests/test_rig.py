import subprocess
import sys

import httpx2
import pytest

from tests.rig.model import together
from tests.rig.ports import free_port
from tests.rig.wait import until


def test_a_scripted_tree_waits_for_replies_and_carries_on_with_them(oc):
    root = oc.start(
        "Ship the checkout page",
        together(
            oc.delegate("Tests", oc.delegate("Fixture", oc.shell("touch fixture.json"))),
            oc.delegate("Cart", oc.edit("src/cart.py", "sum(prices)", "round(sum(prices), 2)")),
            oc.delegate("Database", oc.question("Which database?", "SQLite", "PostgreSQL")),
        ),
        oc.write("NOTES.md", "Shipped"),
    )
    requests = {request.session: request for request in oc.wait_pending(3)}
    [fixture] = oc.children(oc.find("Tests"))

    oc.reply(requests[fixture])
    oc.reply(requests[oc.find("Cart")])
    oc.answer(requests[oc.find("Database")], "SQLite")
    oc.finish(root)

    assert (oc.directory / "fixture.json").exists()
    assert "round(" in (oc.directory / "src/cart.py").read_text()
    assert (oc.directory / "NOTES.md").read_text() == "Shipped"
    assert "SQLite" in oc.model.shown(oc.find("Database"))
    assert "PostgreSQL" not in oc.model.shown(oc.find("Database"))


def test_a_reset_ends_held_and_endless_runs_and_leaves_nothing_behind(oc):
    endless = oc.delegate("Watch", oc.shell("echo tick") | {"hold": "watch"}, {"again": 0}, background=True)
    root = oc.start("Build", endless)
    oc.start("Blocked", oc.shell("touch never"))
    oc.finish(root)
    child = oc.find("Watch")
    until(lambda: oc.model.holding("watch"))
    assert len(oc.model.requests(child)) == 1

    oc.model.release("watch")
    until(lambda: len(oc.model.requests(child)) > 3)
    assert oc.is_running(child)
    oc.wait_pending()

    used = oc.directory
    oc.reset()
    assert oc.sessions() == []
    assert oc.directory != used


def test_the_proxy_records_what_reaches_opencode_and_can_refuse_or_lose_it(oc, proxy):
    path = "/global/health" if oc.major == 1 else "/api/info"
    with httpx2.Client(base_url=proxy.url, auth=("opencode", oc.password), trust_env=False) as client:
        assert client.get(path).json()["version"].startswith(f"{oc.major}.")
        proxy.stall()
        with pytest.raises(httpx2.ReadTimeout):
            client.get(path, timeout=0.1)
        proxy.refuse()
        with pytest.raises(httpx2.ConnectError):
            client.get(path)
        proxy.resume()
        proxy.lose_response(path)
        with pytest.raises(httpx2.RemoteProtocolError):
            client.get(path)

    assert proxy.requests == [f"GET {path}"] * 2


def test_two_processes_never_get_the_same_port(pytestconfig):
    ours = {free_port() for _ in range(150)}
    code = "from tests.rig.ports import free_port; print(*(free_port() for _ in range(150)))"
    theirs = set(map(int, subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath).split()))
    assert len(ours | theirs) == 300
