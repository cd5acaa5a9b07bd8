"""A grant for edits passes only a request that is itself for an edit, whatever else comes with a diff."""

import pytest

from inbox.models import Server
from inbox.sources.opencode.v1 import objects as version1
from inbox.sources.opencode.v2 import objects as version2

pytest_plugins = ["tests.world"]
DIFF = "--- cart.py\n+++ cart.py\n@@ -1 +1 @@\n-a\n+b\n"


@pytest.mark.parametrize("objects", [version1, version2], ids=["v1", "v2"])
@pytest.mark.parametrize("action", ["edit", "deploy"])
def test_only_an_edit_counts_as_inside_the_directory(world, tmp_path, objects, action):
    Server.objects.update(url="http://127.0.0.1:9")
    world.server.refresh_from_db()
    world.start("ses_a", directory=str(tmp_path))
    request = {"id": "per_a", "sessionID": "ses_a", "metadata": {"diff": DIFF}}
    if objects is version1:
        request |= {"permission": action, "patterns": ["*"]}
    else:
        request |= {"action": action, "resources": ["*"]}

    world.tell(*objects.permission(request))

    detail = world.item("per_a").detail
    assert detail["inside"] == (action == "edit")
    assert DIFF in (detail["diff"], detail["input"].get("diff"))
