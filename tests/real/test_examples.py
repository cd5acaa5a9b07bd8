"""Runs the manual's examples, by the rule in tests/test_docs.py."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.rig.wait import until
from tests.test_docs import PAGES, examples


def agree(site):
    """Allows everything, and picks `beta` for every question."""
    for item in site.inbox():
        if item["kind"] == "question":
            site.decide(item, "answer", answers=[["beta"]])
        elif "allow" in item["actions"]:
            site.decide(item, "allow")


# test_installing.py runs those of testing.md, in a new installation.
WITH_EXAMPLES = [page for page in PAGES if examples(page) and page.name != "testing.md"]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_a_pages_examples_run_as_written(page, new_site, tmp_path):
    site, script, log = new_site(), "", tmp_path / "output"
    for example in examples(page):
        text = example.text.replace("http://127.0.0.1:8470", site.url)
        if example.file:
            (tmp_path / example.file).write_text(text)
        else:
            script += text
    env = site.env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{site.env['PATH']}"}

    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-exc", script], cwd=tmp_path, env=env, stdout=output, stderr=output, start_new_session=True
        )
    try:
        until(lambda: agree(site) or shell.poll() is not None, 120, message="the examples to end")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)

    assert shell.wait() == 0, log.read_text()
    if page.name == "api.md":
        release = next(tree for tree in site.trees() if tree["title"] == "Release 1.4")
        assert [session["state"] for session in site.tree(release["id"])] == ["idle", "idle"]
        assert [len(site.inbox(state=state)) for state in ("allowed", "answered")] == [2, 1]
