"""Which source speaks to a server follows from the route that answered."""

import httpx2
import pytest

from inbox.models import Server


@pytest.mark.parametrize(("route", "source"), [("/global/health", "OpenCode1"), ("/api/info", "OpenCode2")])
@pytest.mark.parametrize("version", ["0.0.0-dev-202701011200", "1.19.5", "2.2.5"])
def test_a_server_is_driven_by_the_route_that_answered_whatever_its_version(monkeypatch, route, source, version):
    def answer(client, method, path, **options):
        return httpx2.Response(200, json={"version": version}) if path == route else httpx2.Response(200, html="<p>")

    monkeypatch.setattr(httpx2.Client, "request", answer)
    server = Server(origin="flag", url="http://opencode.invalid")

    server.kind, server.version = server.probe()

    assert (type(server.source).__name__, server.version) == (source, version)
