"""Fills a Claude Code folder with history: one real run, copied under new ids over 20 projects and 90 days.

Each tree has a root with 30 calls, and two subagents with 5 calls each. Tree N says the word `needleN`.
"""

import hashlib
import os
import re
import time
from datetime import UTC, datetime, timedelta

from tests.rig.claude.program import ClaudeCode

UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
API_ID = r"(?:(?<=msg_)|(?<=req_)|(?<=toolu_))[0-9a-f]{12}"
AGENT_ID = r"(?<![0-9a-f])a[0-9a-f]{16}(?![0-9a-f])"
ID = re.compile(f"({UUID}|{API_ID}|{AGENT_ID})")


def record():
    """The files of one real run, by their path within its project's folder, and the directory that it ran in."""
    with ClaudeCode() as claude:

        def work(count):
            return [
                claude.shell(f"seq {n} {n + 300}") | {"say": f"Step {n}: checking the totals."} for n in range(count)
            ]

        children = [claude.delegate(title, *work(5)) for title in ("Tests", "Docs")]
        claude.run(*work(28), *children, {"say": "Found needleNUMBER at last."})
        [project] = (claude.folder / "projects").iterdir()
        files = {str(file.relative_to(project)): file.read_text() for file in project.rglob("*") if file.is_file()}
        return files, str(claude.directory)


def renamed(id, number):
    digits = iter(hashlib.sha256(f"{number}{id}".encode()).hexdigest())
    return id[0] + re.sub("[0-9a-f]", lambda _: next(digits), id[1:])


def fill(folder, trees):
    files, recorded_in = record()
    today = datetime.now(UTC).date()
    # Every second piece is an id.
    split_files = [(ID.split(name), ID.split(text)) for name, text in files.items()]
    ids = {id for pair in split_files for pieces in pair for id in pieces[1::2]}
    for number in range(trees):
        new_ids = {id: renamed(id, number) for id in ids}
        directory, age = f"/code/project{number % 20}", 1 + number % 90
        for pair in split_files:
            name, text = ("".join(new_ids.get(piece, piece) for piece in pieces) for pieces in pair)
            text = text.replace(recorded_in, directory).replace("needleNUMBER", f"needle{number}")
            file = folder / "projects" / directory.replace("/", "-") / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text.replace(f'"{today}T', f'"{today - timedelta(age)}T'))
            os.utime(file, (time.time() - timedelta(age).total_seconds(),) * 2)
