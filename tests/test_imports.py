"""The core does not know OpenCode. import-linter checks the imports (see .importlinter), and this checks the text."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
FOLDERS = ("inbox", "sessionsite", "templates", "static")
SUFFIXES = (".py", ".html", ".js", ".css")
# The registry is in inbox/sources. A migration stores the registry's keys as they were when it was written.
EXEMPT = ("inbox/sources/", "inbox/migrations/", "sessionsite/settings.py")
FLAG_OR_SETTING = re.compile(r"--opencode\b|OPENCODE_[A-Z]+")


def test_outside_its_source_opencode_is_named_only_by_its_flag_and_its_settings():
    files = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*") if path.suffix in SUFFIXES]
    assert ROOT / "inbox" / "events.py" in files
    mentions = [
        f"{name}:{number}: {line.strip()}"
        for path in files
        if not (name := path.relative_to(ROOT).as_posix()).startswith(EXEMPT)
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if "opencode" in line.lower() and not FLAG_OR_SETTING.search(line)
    ]
    assert mentions == []
