"""The real `sessionsite` command, run as a user runs it, in a throw-away home."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx2

from tests.rig.forking import Fork, can_fork
from tests.rig.ports import free_port, reserve_port
from tests.rig.wait import until

COMMAND = [sys.executable, "-m", "sessionsite"]
LINK = r"works once:\s+(\S+)\n"
XDG = {"CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state", "CACHE": ".cache"}

# A shell's background job ignores SIGINT, and so would the sites that it starts. Only the main thread may undo that.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


def with_limits(**changed):
    """The command, with some of `inbox.limits` changed."""
    code = f"from inbox import limits; vars(limits).update({changed}); import sessionsite.__main__"
    return [sys.executable, "-c", code]


class Site:
    def __init__(
        self, *servers, env=None, flags=(), command="serve", program=COMMAND, postgres=None, template=None, fork=False
    ):
        """Follows `servers`: each an OpenCode, a Proxy, an address or a ClaudeCode. With none, discovery finds nothing.

        Two things make its start quick. Its database can be a copy of `template`'s, and its commands can be forked.
        """
        self.servers, self.flags, self.command = list(servers), list(flags), command
        self.program, self.postgres, self.template = program, postgres, template
        self.fork = fork
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.home = Path(tempfile.mkdtemp(prefix="sessionsite-rig-")).resolve()
        self.data = self.home / "data"
        self.temporary = self.home / "tmp"
        self.temporary.mkdir()
        self.process = None
        self._api = None
        self._unused_link = None
        self._nowhere = reserve_port()
        password = next((server.password for server in servers if getattr(server, "password", None)), None)
        self.env = {
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "TMPDIR": str(self.temporary),
            **{f"XDG_{name}_HOME": str(self.home / folder) for name, folder in XDG.items()},
            "SESSIONSITE_DATA": str(self.data),
            # The default is where the developer's own OpenCode listens.
            "SESSIONSITE_DISCOVER_URL": f"http://127.0.0.1:{self._nowhere.getsockname()[1]}",
            **({"SESSIONSITE_OPENCODE_PASSWORD": password} if password else {}),
            **self._new_database(),
            **(env or {}),
        }
        (self.home / "site.log").touch()

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.close(check=False)
            raise

    def __exit__(self, *error):
        self.close()

    def start(self, *, healthy=True):
        """Serve, on the same port and data as before, and wait until it answers."""
        follow = [word for server in self.servers for word in flag_for(server)]
        words = [self.command, "--no-browser", "--port", self.port, *follow, *self.flags]
        if self.template and self.command == "serve" and not self.data.exists():
            shutil.copytree(self.template.data, self.data)
        earlier = self.log
        with open(self.home / "site.log", "ab") as log:
            self.process = self._launch(words, stdout=log, stderr=log)
        with httpx2.Client(base_url=self.url, trust_env=False) as client:
            until(lambda: self._answers(client, healthy), 60, message="Sessionsite to answer")
        self._unused_link = re.search(LINK, self.log.removeprefix(earlier))
        return self

    def wait_following(self):
        """It answers before it has connected, and OpenCode 2 says only once which call began a subagent."""
        until(lambda: "Following " in self.log, message="Sessionsite to connect")
        return self

    def migrate(self):
        """Make the tables and nothing else, so that this site can be a template."""
        self.data.mkdir()
        self.run("migrate")
        return self

    def stop(self):
        """Press Ctrl-C; returns the exit status."""
        self.process.send_signal(signal.SIGINT)
        try:
            return self.process.wait(15)
        finally:
            self.kill()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def restart(self, *, wipe=False):
        """Crash and start again; with `wipe`, on an empty database."""
        self.kill()
        if wipe:
            self.wipe()
        self.start()

    def wipe(self):
        """Remove the data of a site that is not running, and with it every token and sign-in."""
        shutil.rmtree(self.data)
        self.env |= self._new_database()
        self._forget_token()

    def close(self, *, check=True):
        """Remove everything, and fail if the site logged a traceback."""
        __tracebackhide__ = True
        self.kill()
        log = self.log
        self._forget_token()
        self._nowhere.close()
        shutil.rmtree(self.home, ignore_errors=True)
        if check and "Traceback (most recent call last)" in log:
            raise AssertionError(f"Sessionsite logged a traceback:\n{log}")

    @property
    def log(self):
        """All that the site has printed, over all its starts."""
        return (self.home / "site.log").read_text(errors="replace")

    def attempt(self, *args):
        """Run another command on this site's data, however it ends; returns the finished process."""
        with tempfile.NamedTemporaryFile() as stdout, tempfile.NamedTemporaryFile() as stderr:
            process = self._launch(args, stdout=stdout, stderr=stderr)
            try:
                status = process.wait(60)
            finally:
                process.kill()
            printed = [Path(file.name).read_text() for file in (stdout, stderr)]
        return subprocess.CompletedProcess(process.args, status, *printed)

    def run(self, *args):
        """Run another command, which must succeed; returns what it printed."""
        result = self.attempt(*args)
        assert result.returncode == 0, f"sessionsite {args} failed:\n{result.stdout}{result.stderr}"
        return result.stdout.strip()

    def link(self):
        """A sign-in link: first the one that it printed. The demo has no other, since no command finds its data."""
        if self.command == "demo":
            return until(lambda: re.search(r"http://\S+(?=\n)", self.log), message="the sign-in link")[0]
        printed, self._unused_link = self._unused_link, None
        return printed[1] if printed else self.run("link")

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx2.Client(base_url=self.url, headers=headers, trust_env=False, timeout=30)

    @property
    def api(self):
        """A client with an operator's token."""
        self._api = self._api or self.client(self.run("token"))
        return self._api

    def get(self, path, **query):
        """The JSON at this path. Anything but 200 is an assertion, which `until` takes as "not yet"."""
        response = self.api.get(path, params=query or None)
        assert response.status_code == 200, f"GET {path}: {response.status_code} {response.text}"
        return response.json()

    def trees(self):
        return self._list("/api/trees")

    def tree(self, root):
        return self._list(f"/api/trees/{root}")

    def session(self, session):
        return self.get(f"/api/sessions/{session}")

    def tool_calls(self, session):
        return self._list(f"/api/sessions/{session}/tool-calls")

    def inbox(self, **query):
        return self._list("/api/inbox", **query)

    def item(self, item):
        return self.get(f"/api/inbox/{_id(item)}")

    def wait_inbox(self, count=1, timeout=30):
        """The pending items, once there are this many and each can be decided."""

        def items():
            found = self.inbox()
            assert len(found) == count and all(item["actions"] for item in found), found
            assert all("allow" in item["actions"] for item in found if item["kind"] == "permission"), found
            return [found]  # truthy even when none is expected

        return until(items, timeout, message=f"{count} items in the inbox")[0]

    def wait_state(self, session, state, *, field="state", timeout=30):
        """The session, once it is in this state."""

        def reached():
            found = self.session(session)
            assert found[field] == state, found
            return found

        return until(reached, timeout, message=f"{field} to be {state}")

    def decide(self, item, action, **fields):
        return self.api.post(f"/api/inbox/{_id(item)}/decide", json={"action": action} | fields)

    def allow(self, project, *tools):
        """Let this project's agents use these tools without review."""
        form = {"project": str(project)} | dict.fromkeys(tools, "allow")
        assert self.api.post("/settings/policies/", data=form).status_code == 200

    def send(self, session, text):
        return self.api.post(f"/api/sessions/{session}/messages", json={"text": text})

    def stop_session(self, session):
        return self.api.post(f"/api/sessions/{session}/stop")

    def _new_database(self):
        if not self.postgres:
            return {}
        original = self.template.env["SESSIONSITE_DATABASE_URL"] if self.template else None
        return {"SESSIONSITE_DATABASE_URL": self.postgres.new_database(copy_of=original)}

    def _launch(self, words, **output):
        args = [*self.program, *map(str, words)]
        if self.fork and can_fork(args, self.env):
            return Fork(args, cwd=self.home, env=self.env, **output)
        return subprocess.Popen(args, cwd=self.home, env=self.env, stdin=subprocess.DEVNULL, **output)

    def _list(self, path, **query):
        return self.get(path, **{"limit": 1000} | query)["items"]

    def _answers(self, client, healthy):
        if self.process.poll() is not None:
            raise RuntimeError(f"Sessionsite exited with status {self.process.poll()}:\n{self.log}")
        with suppress(httpx2.TransportError):
            return client.get("/healthz").status_code == (200 if healthy else 503)

    def _forget_token(self):
        if self._api:
            self._api.close()
        self._api = None


def flag_for(server):
    return ("--claude", server.folder) if hasattr(server, "folder") else ("--opencode", getattr(server, "url", server))


def _id(item):
    return item["id"] if isinstance(item, dict) else item
