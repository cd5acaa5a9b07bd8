"""The two dashboards, described alike so that one probe can watch either."""

import base64
import json
from collections.abc import Callable
from dataclasses import dataclass

from tests.rig.browser import sign_in


@dataclass(frozen=True)
class Viewer:
    url: Callable[[str], str]
    storage: dict  # Playwright's storage state, signed in
    card: str  # CSS for a request's card
    inbox: str | None = None  # the page that lists every request
    catch_up: Callable[[str, str], object] = lambda session, tree_state: None


def peer(oc):
    """The web app keeps its own sign-in, and by default folds commands away: list one per row."""
    key = base64.urlsafe_b64encode(oc.url.encode()).decode().rstrip("=")
    stored = {
        "opencode.global.dat:server": {"list": [{"type": "http", "http": {"url": oc.url, "password": oc.password}}]},
        "settings.v3": {"general": {"timelineDetail": {"shell": {"placement": "separate", "details": "collapsed"}}}},
    }
    items = [{"name": name, "value": json.dumps(value)} for name, value in stored.items()]
    return Viewer(
        url=lambda session: f"{oc.url}/server/{key}/session/{session}",
        storage={"origins": [{"origin": oc.url, "localStorage": items}]},
        card='[data-kind="permission"]',
    )


def ours(site, chromium):
    with chromium.new_context() as context:
        sign_in(context.new_page(), site)
        storage = context.storage_state()
    return Viewer(
        url=lambda session: f"{site.url}/sessions/{session}/",
        storage=storage,
        card="[data-item]",
        inbox=f"{site.url}/",
        catch_up=lambda session, tree_state: site.wait_state(session, tree_state, field="tree_state"),
    )
