import json
import sqlite3
from contextlib import closing

from tests.released.install import install_released
from tests.released.make import run_script
from tests.rig.site import Site
from tests.test_released_data import RECORD

DEEP = '{"a":' + "[" * 970 + '"the bottom"' + "]" * 970 + "}"


def test_input_that_an_earlier_version_stored_too_deep_is_listed_and_shown():
    with closing(Site(fork=True)) as site:
        install_released(site)
        with closing(sqlite3.connect(site.data / "sessionsite.sqlite3", isolation_level=None)) as database:
            database.create_function("spaced", 1, str)  # the search index's triggers call it
            query = "SELECT id, detail FROM inbox_inboxitem WHERE summary = 'touch pending.txt'"
            id, detail = database.execute(query).fetchone()
            detail = json.dumps(json.loads(detail) | {"input": "HERE"}).replace('"HERE"', DEEP)
            database.execute("UPDATE inbox_inboxitem SET detail = ? WHERE id = ?", [detail, id])
            database.execute("UPDATE inbox_entry SET input = ? WHERE kind = 'call'", [DEEP])
        found = run_script(site, "read.py", json.dumps(RECORD["credentials"]))
    assert "the bottom" in json.dumps(found["api"]["items"][id]["detail"])
    assert "the bottom" in json.dumps(found["api"]["calls"])
    assert "the bottom" in found["pages"]["/inbox/"]
