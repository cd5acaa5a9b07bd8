"""The process of a real OpenCode server, in a throw-away home and against the scripted model."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil

from tests.rig.config import SHORT_RUN, environment, settings
from tests.rig.model import ScriptedModel
from tests.rig.ports import free_port
from tests.rig.releases import binary
from tests.rig.wait import until


class Server:
    def __init__(self, major, *, port=None, config=None, password="rig-password", service=False, timed=False):
        """`config` replaces top-level settings. `service` runs 2.x as `opencode service start` does.

        `timed` is for benchmarks, in which OpenCode must run as it does for a user.
        """
        self.major, self.password, self.service = major, password, service
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.home = Path(tempfile.mkdtemp(prefix="opencode-rig-")).resolve()
        self.env = environment(self.home, password) | ({} if timed else SHORT_RUN)
        self.model = ScriptedModel()
        self.process = None
        self._http = httpx2.Client(base_url=self.url, trust_env=False, timeout=60)
        file = self.home / ".config" / "opencode" / "opencode.json"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(settings(major, self.model.url) | (config or {})))

    def __enter__(self):
        try:
            self.boot()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *error):
        self.close()

    def boot(self):
        """Start the server; after `kill`, start it again on the same data and port."""
        if self.service:
            self._start_service()
        else:
            self.process = self._launch("serve", "--hostname", "127.0.0.1", "--port", str(self.port))
        until(self._answers, 60, message=f"OpenCode {self.major} to answer")

    def kill(self):
        """A crash: SIGKILL for the server and for the commands that it runs."""
        if not self.alive:
            return
        for process in [self.process, *self.process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        until(lambda: not self.alive)
        if not self.service:
            self.process.wait()

    def close(self):
        self.kill()
        self.model.close()
        self._http.close()
        shutil.rmtree(self.home, ignore_errors=True)

    @property
    def alive(self):
        with suppress(psutil.NoSuchProcess):
            return bool(self.process) and self.process.is_running() and self.process.status() != psutil.STATUS_ZOMBIE
        return False

    @property
    def log(self):
        return (self.home / "server.log").read_text(errors="replace")

    @property
    def discovery(self):
        """The environment in which Sessionsite finds this server by itself."""
        if self.service:
            return {"XDG_STATE_HOME": str(self.home / ".local" / "state")}
        return {"SESSIONSITE_DISCOVER_URL": self.url}

    def api(self, method, path, body=None, *, directory=None, timeout=60, **query):
        """One call, decoded. `directory` names the 1.x instance or the 2.x location."""
        if directory:
            query["directory" if self.major == 1 else "location[directory]"] = str(directory)
        response = self._http.request(method, path, json=body, params=query or None, auth=self._auth, timeout=timeout)
        if response.is_error:
            message = f"{method} {path}: {response.status_code} {response.text}"
            raise httpx2.HTTPStatusError(message, request=response.request, response=response)
        return response.json() if response.content else None

    def events(self):
        """The server's whole event stream, decoded."""
        path = "/global/event" if self.major == 1 else "/api/event"
        with self._http.stream("GET", path, auth=self._auth, timeout=None) as stream:
            yield from (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))

    @property
    def _auth(self):
        return ("opencode", self.password) if self.password else None

    def _launch(self, *args):
        with open(self.home / "server.log", "ab") as log:
            command = [os.fspath(binary(self.major)), *args]
            return psutil.Popen(command, cwd=self.home, env=self.env, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def _start_service(self):
        # Left alone, it would take the port of the developer's own service.
        for args in (["set", "port", str(self.port)], ["start"]):
            if self._launch("service", *args).wait(60):
                raise RuntimeError(f"opencode service {args[0]} failed:\n{self.log}")
        state = json.loads((self.home / ".local" / "state" / "opencode" / "service.json").read_text())
        self.process, self.password = psutil.Process(state["pid"]), state["password"]

    def _answers(self):
        if not self.alive:
            raise RuntimeError(f"OpenCode {self.major} exited:\n{self.log}")
        # A request that reaches 1.x while it boots can hang.
        with suppress(httpx2.HTTPError):
            return self.api("GET", "/global/health" if self.major == 1 else "/api/info", timeout=0.5)
