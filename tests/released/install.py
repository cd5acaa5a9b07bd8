"""Gives a Site the database that version 0.1.0 stored."""

import gzip
import sqlite3
import subprocess
from contextlib import closing

from tests.released.make import FOLDER
from tests.rig.services import program


def released_backup(site):
    name = "postgresql" if site.postgres else "sqlite"
    file = site.home / "released.backup"
    file.write_bytes(gzip.decompress((FOLDER / f"{name}.backup.gz").read_bytes()))
    return file


def install_released(site):
    """Puts the database in place untouched, as a new version finds it."""
    file = released_backup(site)
    if site.postgres:
        url = site.env["SESSIONSITE_DATABASE_URL"]
        subprocess.run([program("pg_restore", "postgresql"), "--dbname", url, file], check=True)
    else:
        site.data.mkdir()
        with closing(sqlite3.connect(file.rename(site.data / "sessionsite.sqlite3"))) as database:
            database.execute("PRAGMA journal_mode=WAL")
