import json
import sys

import pytest

DEEP = "[" * 1200 + '"the bottom"' + "]" * 1200


@pytest.fixture
def deep_value():
    """The scripted model runs in this process, and has to write the value as JSON."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(5000)
    yield json.loads(DEEP)
    sys.setrecursionlimit(limit)


def test_input_deeper_than_python_can_parse_gives_a_card_that_shows_it(oc, new_site, deep_value):
    site = new_site(oc)
    root = oc.start("Root", oc.shell("touch deep", nested=deep_value))
    [item] = site.wait_inbox()
    page = site.api.get("/inbox/").text
    assert "touch deep" in page
    assert "the bottom" in page
    assert site.api.get(f"/api/sessions/{root}/tool-calls").status_code == 200
    site.decide(item, "deny")
    oc.finish(root)
