"""Makes the backups in this folder, and records what version 0.1.0's API answered about them.

Run it with the Python of a checkout of that version (commit a5bfecd):

    uv run python -m tests.released.make CHECKOUT/.venv/bin/python
"""

import gzip
import json
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.rig.services import Postgres
from tests.rig.site import Site

FOLDER = Path(__file__).parent


def run_script(site, name, *args):
    """Runs a script of this folder on the site's data, with the site's Python; returns the JSON that it prints."""
    env = site.env | {"DJANGO_SETTINGS_MODULE": "sessionsite.settings"}
    command = [site.program[0], FOLDER / name, *args]
    result = subprocess.run(command, cwd=site.home, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def make(python, name, postgres=None):
    with closing(Site(program=[python, "-m", "sessionsite"], postgres=postgres)) as site:
        credentials = run_script(site, "fill.py")
        backup = site.home / site.run("backup")
        (FOLDER / f"{name}.backup.gz").write_bytes(gzip.compress(backup.read_bytes(), mtime=0))
        return {"credentials": credentials, "api": run_script(site, "read.py", json.dumps(credentials))["api"]}


if __name__ == "__main__":
    with Postgres() as server:
        record = make(sys.argv[1], "sqlite")
        assert record == make(sys.argv[1], "postgresql", server)
    (FOLDER / "record.json.gz").write_bytes(gzip.compress(json.dumps(record).encode(), mtime=0))
