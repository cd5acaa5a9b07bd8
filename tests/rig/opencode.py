"""A real OpenCode, 1.x or 2.x, driven as its own UI would drive it.

with OpenCode(2) as oc:
    root = oc.start("Review", oc.delegate("Tests", oc.shell("touch report")))
    oc.reply(until(oc.pending)[0])
    oc.finish(root)
"""

import os
import shutil
import subprocess
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from tests.rig.model import script
from tests.rig.server import Server
from tests.rig.steps import Steps
from tests.rig.wait import until

FILES = {"README.md": "# Read me\n", "src/cart.py": "def total(prices):\n    return sum(prices)\n"}


@dataclass(frozen=True)
class Request:
    """A permission or question that OpenCode lists as pending."""

    id: str
    kind: str
    session: str
    directory: Path
    raw: dict = field(compare=False, repr=False)


class OpenCode(Server, Steps):
    def __init__(self, major, **options):
        super().__init__(major, **options)
        self._directories = {}
        self._begin()

    def project(self, name):
        """A new git repository that holds `FILES`: a project of its own to OpenCode."""
        path = self._workspace / name
        for file, text in FILES.items():
            (path / file).parent.mkdir(parents=True, exist_ok=True)
            (path / file).write_text(text)
        git = ["git", "-C", path, "-c", "user.name=rig", "-c", "user.email=rig@example.com"]
        # A project's id is its first commit, which the path makes unique.
        for words in (["init", "-qb", "master"], ["add", "."], ["commit", "-qm", str(path)]):
            # Not our own environment: under a git hook, GIT_DIR would send this commit to that repository.
            subprocess.run(git + words, check=True, env={"HOME": str(self.home), "PATH": os.environ["PATH"]})
        return path

    def create(self, title, *, directory=None, **fields):
        """An idle top-level session; returns its id."""
        directory = Path(directory or self.directory)
        self._directories[directory] = None
        if self.major == 1:
            return self.api("POST", "/session", {"title": title} | fields, directory=directory)["id"]
        body = {"title": title, "location": {"directory": str(directory)}} | fields
        return self.api("POST", "/api/session", body)["data"]["id"]

    def start(self, title, *steps, directory=None, label="", **fields):
        """A top-level session that plays these steps; returns its id at once."""
        session = self.create(title, directory=directory, **fields)
        self.prompt(session, *steps, label=label)
        return session

    def prompt(self, session, *steps, label=""):
        """A person's prompt: the words of `label`, then the script."""
        text = script(*steps, label=label)
        if self.major == 2:
            self.api("POST", f"/api/session/{session}/prompt", {"text": text})
            return
        body = {"parts": [{"type": "text", "text": text}]}
        # 1.x resets a session to `build` if its agent is left out.
        if agent := self.session(session).get("agent"):
            body["agent"] = agent
        self.api("POST", f"/session/{session}/prompt_async", body)

    def session(self, session):
        return self._data("GET", f"/session/{session}")

    def sessions(self):
        """Every session in every project, oldest first."""
        found = self._data("GET", "/experimental/session" if self.major == 1 else "/session", limit=1000)
        return sorted(found, key=lambda session: session["time"]["created"])

    def children(self, session):
        return [child["id"] for child in self.sessions() if child.get("parentID") == session]

    def find(self, title):
        """The id of the session with this title, once there is one."""
        titles = (title, f"{title} (@general subagent)")
        return until(
            lambda: next((session["id"] for session in self.sessions() if session.get("title") in titles), None),
            message=f"a session called {title!r}",
        )

    def messages(self, session):
        """The transcript in this version's own form, oldest first; on 2.x, its first 200 messages."""
        query = {} if self.major == 1 else {"order": "asc", "limit": 200}
        return self._data("GET", f"/session/{session}/message", **query)

    def running(self):
        """The ids of the sessions that are in a run, whether working, waiting or retrying."""
        if self.major == 2:
            return set(self._data("GET", "/session/active"))
        return {id for path in self._directories for id in self.api("GET", "/session/status", directory=path)}

    def is_running(self, session):
        return session in self.running()

    def finish(self, session, timeout=30):
        """Wait until the session has run on its latest prompt, and is idle."""

        def finished():
            if self.major == 1:
                last = self.api("GET", f"/session/{session}/message", limit=1)
                # A prompt is stored a moment before its run starts.
                return last and last[0]["info"]["role"] == "assistant" and not self.is_running(session)
            return self.model.requests(session) and not self.is_running(session)

        until(finished, timeout, message=f"session {session} to finish")

    def pending(self):
        """The requests of every directory that `create` has used. After an interrupt, 1.x still lists dead ones."""
        paths = ("/permission", "/question") if self.major == 1 else ("/permission/request", "/form")
        return [
            Request(raw["id"], kind, raw["sessionID"], directory, raw)
            for directory in self._directories
            for kind, path in zip(("permission", "question"), paths, strict=True)
            for raw in self._data("GET", path, directory=directory)
        ]

    def wait_pending(self, count=1, timeout=30):
        """The pending requests, once there are this many."""
        return until(
            lambda: len(found := self.pending()) == count and found, timeout, message=f"{count} pending requests"
        )

    def reply(self, request, decision="once", message=None):
        """Decide a permission: "once", "always" or "reject"."""
        body = {"reply" if self.major == 1 else "decision": decision} | ({"message": message} if message else {})
        self._settle("POST", request, "/reply", body)

    def answer(self, request, *answers):
        """Answer a question request, with a label or a list of labels for each of its questions."""
        lists = [[answer] if isinstance(answer, str) else list(answer) for answer in answers]
        if self.major == 1:
            body = {"answers": lists}
        else:
            pairs = zip(request.raw["fields"], lists, strict=True)
            body = {"answer": {f["key"]: labels if f["type"] == "multiselect" else labels[0] for f, labels in pairs}}
        self._settle("POST", request, "/reply", body)

    def dismiss(self, request):
        if self.major == 1:
            self._settle("POST", request, "/reject")
        else:
            self._settle("DELETE", request)

    def interrupt(self, session):
        self.api("POST", f"/session/{session}/abort" if self.major == 1 else f"/api/session/{session}/interrupt")

    def delete(self, session):
        self.api("DELETE", f"/session/{session}" if self.major == 1 else f"/api/session/{session}")

    def fork(self, session):
        return self._data("POST", f"/session/{session}/fork", {})["id"]

    def has_tools(self, directory):
        """Whether our tools are connected in this directory. Asking boots it."""
        found = self._data("GET", "/mcp", directory=directory)
        if self.major == 1:
            return found.get("site", {}).get("status") == "connected"
        return any(server["name"] == "site" and server["status"]["status"] == "connected" for server in found)

    def wait_tools(self, directory):
        """Wait until a first step in this directory is offered our tools.

        2.x offers them a moment after it says "connected", and only a model step shows when.
        """

        def offered():
            probe = self.start("Probe", directory=directory)
            self.finish(probe)
            self.delete(probe)
            return "site_wait" in self.model.tools(probe)

        until(lambda: self.has_tools(directory), message="the tools to be connected")
        if self.major == 2:
            until(offered, message="the tools to be offered")

    def reset(self):
        """Leave no session, request, approval or loaded directory, and begin a new project. Far cheaper than a boot."""
        if not self.alive:
            self.boot()
        # An interrupted child wakes its parent, so one round is not enough.
        until(self._interrupt_all, message="every run to stop")
        self.model.reset()
        until(self._delete_sessions, message="every session to be deleted")
        if self.major == 1:
            self.api("POST", "/global/dispose")
        else:
            # It goes on listing the projects of earlier tests, whose folders have been removed.
            projects = [project for project in self.api("GET", "/api/project") if Path(project["canonical"]).exists()]
            for project in projects:
                for rule in self._data("GET", "/permission/saved", projectID=project["id"]):
                    self.api("DELETE", f"/api/permission/saved/{rule['id']}")
            for location in self.api("GET", "/api/debug/location"):
                self.api("DELETE", "/api/debug/location", directory=location["directory"])
        shutil.rmtree(self._workspace, ignore_errors=True)
        self._begin()

    def _begin(self):
        self._directories.clear()
        self._workspace = self.home / uuid.uuid4().hex[:6]
        self.directory = self.project("shop")

    def _interrupt_all(self):
        # 1.x can go on listing a deleted session as busy, until its directory is unloaded.
        running = self.running() & {session["id"] for session in self.sessions()}
        for session in running:
            self.interrupt(session)
        return not running

    def _delete_sessions(self):
        parents = {session["id"]: session.get("parentID") for session in self.sessions()}
        for session, parent in parents.items():
            if parent not in parents:
                self.delete(session)
        return not parents

    def _data(self, method, path, body=None, **query):
        """A call that 2.x serves under /api, with its result wrapped."""
        if self.major == 1:
            return self.api(method, path, body, **query)
        return self.api(method, f"/api{path}", body, **query)["data"]

    def _settle(self, method, request, ending="", body=None):
        if self.major == 1:
            self.api(method, f"/{request.kind}/{request.id}{ending}", body, directory=request.directory)
        else:
            kind = "form" if request.kind == "question" else "permission"
            self.api(method, f"/api/session/{request.session}/{kind}/{request.id}{ending}", body)
