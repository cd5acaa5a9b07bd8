"""Claude Code's own folder in a throw-away home, and the sessions that a test starts there.

They get an empty environment, a dummy key, and a dead proxy for every address but loopback. So they read nobody's
settings, and reach no other host. A command such as `touch` needs approval, and `echo` does not.
"""

import json
import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

from tests.rig.claude.model import MessagesHandler
from tests.rig.claude.terminal import Terminal
from tests.rig.config import SHORT_RUN
from tests.rig.model import ScriptedModel, call, script
from tests.rig.opencode import FILES
from tests.rig.ports import reserve_port
from tests.rig.releases import claude_binary
from tests.rig.wait import until

KEY = "sk-ant-rig-dummy-key-for-the-scripted-model"
# In a terminal, every subagent runs in the background unless this is set.
WITH_FOREGROUND = {"CLAUDE_CODE_FORK_SUBAGENT": "0"}


class ClaudeCode:
    def __init__(self, settings=None):
        self.home = Path(tempfile.mkdtemp(prefix="cc-rig-")).resolve()
        self.folder = self.home / ".claude"
        self.directory = self.home / "shop"
        self.model = ScriptedModel(MessagesHandler)
        self.terminals = []
        self._nowhere = reserve_port()
        temporary = self.home / "run"
        for folder in (self.folder, temporary):
            folder.mkdir(0o700)
        (self.directory / "src").mkdir(parents=True)
        for path, text in FILES.items():
            (self.directory / path).write_text(text)
        settings = {"permissions": {"defaultMode": "default"}} | (settings or {})
        (self.folder / "settings.json").write_text(json.dumps(settings))
        first_run_answers = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(self.directory): {"hasTrustDialogAccepted": True}},
        }
        (self.home / ".claude.json").write_text(json.dumps(first_run_answers))
        self.env = {
            "HOME": str(self.home),
            "PATH": os.defpath,
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR", "XDG_RUNTIME_DIR"), str(temporary)),
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.model.url.removesuffix("/v1"),
            **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), f"http://127.0.0.1:{self._nowhere.getsockname()[1]}"),
            "NO_PROXY": "127.0.0.1,localhost",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            **SHORT_RUN,
        }

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for terminal in self.terminals:
            terminal.kill()
        self.model.close()
        self._nowhere.close()
        shutil.rmtree(self.home, ignore_errors=True)

    def start(self, title, *steps, flags=(), env=None):
        """A new session in a terminal of its own. Its `id` is known at once."""
        id = str(uuid.uuid4())
        terminal = self.open(script(*steps, label=title), "--session-id", id, "--name", title, *flags, env=env)
        terminal.id = id
        return terminal

    def open(self, *words, env=None):
        self.terminals.append(Terminal([str(claude_binary()), *words], self.directory, self.env | (env or {})))
        return self.terminals[-1]

    def run(self, *steps, flags=()):
        """Runs `claude -p` to its end, and returns its result."""
        command = [claude_binary(), "-p", script(*steps, label="Unattended"), "--output-format=json", *flags]
        done = subprocess.run(command, cwd=self.directory, env=self.env, input=b"", capture_output=True, timeout=60)
        assert done.returncode == 0 and not done.stderr, done
        return json.loads(done.stdout)

    def turn_mods_off(self):
        """Only an administrator can do that, so the rig takes the mod out of the plugin instead."""
        file = self.folder / "skills/sessionsite/hooks/hooks.json"
        file.write_text(json.dumps({"hooks": json.loads(file.read_text())["hooks"]}))

    def file(self, session):
        [found] = self.folder.glob(f"projects/**/*{session.rpartition(':')[2]}.jsonl")
        return found

    def lines(self, session):
        return [json.loads(line) for line in self.file(session).read_bytes().split(b"\n")[:-1]]

    def subagents(self):
        """What each subagent's own file says of it, by session id."""
        return {
            f"{file.parents[1].name}:{file.name.removeprefix('agent-').partition('.')[0]}": json.loads(text)
            for file in self.folder.glob("projects/*/*/subagents/*.meta.json")
            if (text := file.read_text())
        }

    def find(self, title):
        return until(lambda: [id for id, about in self.subagents().items() if about["description"] == title])[-1]

    def status(self, terminal):
        file = self.folder / "sessions" / f"{terminal.pid}.json"
        return json.loads((file.read_text() if file.exists() else "") or "{}").get("status")

    def shell(self, command, **extra):
        return call("Bash", command=command, **extra)

    def read(self, path):
        return call("Read", file_path=str(self.directory / path))

    def write(self, path, content):
        return call("Write", file_path=str(self.directory / path), content=content)

    def edit(self, path, old, new):
        return call("Edit", file_path=str(self.directory / path), old_string=old, new_string=new)

    def delegate(self, title, *steps, background=False):
        options = {"subagent_type": "general-purpose", "run_in_background": background}
        return call("Agent", description=title, prompt=script(*steps), **options)

    def ask(self, *questions):
        """Each question is its text, its labels, and whether several may be chosen."""
        asked = [
            {
                "question": text,
                "header": text[:12],
                "options": [{"label": label, "description": label} for label in labels],
                "multiSelect": multiple,
            }
            for text, labels, multiple in questions
        ]
        return call("AskUserQuestion", questions=asked)
