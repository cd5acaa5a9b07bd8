"""Calls to an OpenCode 1 server."""

import time
from collections.abc import AsyncGenerator, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any, Literal
from urllib.parse import quote

from inbox import clock, limits
from inbox.calls import FileChange
from inbox.events import AnyEvent, RequestSeen, SessionSeen, StampedEvent, StateSeen, TranscriptOutdated
from inbox.lib import summaries
from inbox.lib.checkouts import DETACHED, NO_REPOSITORY
from inbox.sources.capabilities import (
    Always,
    AlwaysReach,
    Branches,
    Cascades,
    CheckoutDiffs,
    Choices,
    Command,
    ContextLimits,
    LiveOutput,
    Messages,
    Reopening,
    Spawning,
    Starting,
    Steering,
    Stopping,
    WaysBack,
)
from inbox.sources.interface import Decision, Gone, Ref, SourceError
from inbox.sources.opencode import checkout_diffs, usage, wildcards
from inbox.sources.opencode.base import (
    Json,
    OpenCode,
    changed_fields,
    checked_path,
    each,
    mapping,
    session_fields,
    stamped,
    url_segment,
)
from inbox.sources.opencode.client import expect
from inbox.sources.opencode.gathering import Gathered, gather
from inbox.sources.opencode.v1 import objects
from inbox.sources.opencode.v1.stream import Translator

WEEK = 7 * clock.DAY
PAGE = 1000
ABORT_AGAIN_AFTER = (0.01, 0.02, 0.1)
STORED_AFTER = (0.02, 0.05, 0.1, 0.2, 0.5, 1, 2)
UNLISTED = "OpenCode 1 does not list what Always has allowed. It forgets all of it when it restarts."


class OpenCode1(
    OpenCode,
    LiveOutput,
    CheckoutDiffs,
    ContextLimits,
    Messages,
    Stopping,
    Starting,
    Steering,
    Branches,
    Reopening,
    Spawning,
    Always,
    Cascades,
):
    """Has no `ToolBlocking`: OpenCode 1 only appends to a session's rules, so a block could never be removed."""

    refusal_effect = "ending its turn"
    unlisted_rules_note = UNLISTED
    subagent_tool = "task"
    forks_copy_cost = True
    reading_loads_directory = True

    def get(self, path: str, /, **query: Any) -> Any:
        return self.client.call("GET", path, **query)

    def get_list(self, path: str, /, **query: Any) -> list[Json]:
        return expect(list, self.get(path, **query))

    def checkout_diff(self, directory: str) -> list[FileChange] | None:
        answer = self.get("/vcs/diff", directory=directory, mode="git", context=checkout_diffs.CONTEXT_LINES)
        if not answer and not expect(dict, self.get("/project/current", directory=directory)).get("vcs"):
            return None
        return checkout_diffs.files_in(answer)

    def stream(self) -> AsyncGenerator[str, None]:
        return self.client.stream("/global/event", heartbeat=10)

    def translator(self) -> Translator:
        return Translator(self.projects, self.note_branch_change)

    def listing(self, infos: list[Json]) -> list[AnyEvent]:
        def read(info: Json) -> list[AnyEvent]:
            return [
                TranscriptOutdated(session=info["id"], updated_at=info["time"]["updated"]),
                objects.session(info, self.projects),
            ]

        return each(read, infos)

    def pages(self, start: int | None = None) -> Iterator[list[Json]]:
        cursor = None
        while True:
            query: Json = {"limit": PAGE, "archived": "true", "start": start, "cursor": cursor}
            infos, headers = self.client.request("GET", "/experimental/session", **query)
            yield expect(list, infos)
            if "x-next-cursor" not in headers:
                return
            # The cursor is an exclusive time. Ask for that millisecond again, since the page may have ended within it.
            last = int(headers["x-next-cursor"])
            cursor = last if cursor == last + 1 else last + 1

    def recent(self, watched: Sequence[Ref]) -> tuple[list[AnyEvent], set[str]]:
        infos = [info for page in self.pages(clock.now() - WEEK) for info in page]
        directories = {info.get("directory", "") for info in infos} | {ref.directory for ref in watched}
        return self.listing(infos[:200]), directories - {""}

    def sessions(self) -> Iterator[list[StampedEvent]]:
        stamp = clock.stamp()
        return (stamped(stamp, self.listing(infos)) for infos in self.pages())

    def permissions(self, directory: str) -> list[RequestSeen]:
        return each(objects.permission, self.get_list("/permission", directory=directory))

    def forms(self, directory: str) -> list[RequestSeen]:
        return each(objects.form, self.get_list("/question", directory=directory))

    def running(self, directories: set[str]) -> Gathered[StateSeen]:
        def in_directory(directory: str) -> list[StateSeen]:
            statuses = expect(dict, self.get("/session/status", directory=directory))
            busy = [(id, status) for id, status in statuses.items() if expect(dict, status).get("type") != "idle"]
            return each(lambda pair: [objects.running(*pair)], busy)

        return gather(in_directory, directories)

    def describe(self, id: str) -> list[AnyEvent]:
        return self.listing([self.get(f"/session/{id}")])

    def ending(self, id: str) -> list[AnyEvent]:
        steps = [step_of(body) for body in self.get_list(f"/session/{id}/message", limit=5) if is_step(body)]
        return each(lambda last: [objects.ending(id, last)], steps[-1:] or [None])

    def page(self, id: str, cursor: str | None, limit: int) -> tuple[list[AnyEvent], str | None]:
        bodies, headers = self.client.request("GET", f"/session/{id}/message", limit=limit, before=cursor)
        bodies = expect(list, bodies)
        newest = None if cursor else next(filter(is_step, reversed(bodies)), None)
        entries = each(lambda body: objects.message(body, body is newest), bodies)
        if newest and newest is bodies[-1] and objects.is_final(step_of(newest)):
            entries += each(lambda last: [objects.ending(id, last)], [step_of(newest)])
        return entries, headers.get("x-next-cursor")

    def message(self, id: str, message: str) -> list[AnyEvent]:
        body = self.get(f"/session/{id}/message/{quote(message, safe='')}")
        return each(lambda body: objects.message(body, newest=True), [body])

    def output_so_far(self, session: Ref, command: Command) -> str:
        message, _, call = command.key.partition("/")
        body = mapping(self.get(f"/session/{session.id}/message/{quote(message, safe='')}"))
        for part in map(mapping, expect(list, body.get("parts"))):
            if part.get("callID") == call:
                metadata = mapping(mapping(part.get("state")).get("metadata"))
                return summaries.head_and_tail(str(metadata.get("output") or ""), limits.STORED_OUTPUT)
        return ""

    def reply(self, session: Ref, decision: Decision) -> None:
        body: Json | None = None
        if decision.kind == "permission":
            path = f"/permission/{decision.request}/reply"
            body = {"reply": {"allow": "once", "always": "always"}.get(decision.action, "reject")}
            if decision.action == "deny":
                body["message"] = decision.text
        elif decision.action == "dismiss":
            path = f"/question/{decision.request}/reject"
        else:
            path = f"/question/{decision.request}/reply"
            body = {"answers": decision.answers}
        self.client.call("POST", path, body, directory=session.directory)

    def always_reach(self, project_name: str, directory: str) -> AlwaysReach:
        terms = ", even those whose own rules deny it, until OpenCode restarts."
        return AlwaysReach(f"every session in {directory}", terms)

    def always_scope(self) -> Literal["session"]:
        return "session"

    def deliver(self, session: Ref, id: str, text: str, *, from_person: bool, wake: bool) -> None:
        # Skip a message that the server already has. Sending it again after a later prompt would start a needless turn.
        if not self.has_message(session, id):
            self.prompt(session, id, text, from_person, wake)

    def has_message(self, session: Ref, id: str) -> bool:
        with suppress(Gone):
            return bool(self.get(f"/session/{session.id}/message/{id}")["parts"])
        return False

    def choices_for(self, session: Ref) -> Choices:
        return self.choices(session.directory)

    def deliver_with(self, session: Ref, id: str, text: str, agent: str, model: str) -> None:
        if self.has_message(session, id):
            return
        self.prompt(session, id, text, from_person=True, wake=True, agent=agent, model=model)
        # OpenCode answers before it has stored the prompt. Until then, the next message would copy the old agent.
        for pause in STORED_AFTER:
            time.sleep(pause)
            if self.has_message(session, id):
                return
        raise SourceError("OpenCode has not stored the message yet.")

    def wake(self, session: Ref, id: str, text: str, *, from_person: bool) -> None:
        self.prompt(session, id, text, from_person, wake=True)

    def session_with_agent(self, id: str) -> Json:
        """The session, with the agent of its last prompt. The session's `agent` stays `plan` after `plan_exit`."""
        info = self.get(f"/session/{id}")
        for body in self.get_list(f"/session/{id}/message", limit=1):
            prompt = body["info"]
            # A step may be another agent's, as a compaction is.
            if is_step(body):
                with suppress(Gone):
                    prompt = self.get(f"/session/{id}/message/{prompt['parentID']}")["info"]
            if prompt["role"] == "user":
                info["agent"] = prompt["agent"]
        return info

    def prompt(
        self, session: Ref, id: str, text: str, from_person: bool, wake: bool, agent: str = "", model: str = ""
    ) -> None:
        """Leaving out the agent would reset it to `build`, and leaving out the variant would drop it."""
        info = self.session_with_agent(session.id)
        info |= changed_fields(info, agent, model)
        part = {"id": id.replace("msg_", "prt_", 1), "type": "text", "text": text, "synthetic": not from_person}
        body = {"messageID": id, "parts": [part], "noReply": not wake, "agent": info.get("agent")}
        if used := info.get("model"):
            body["model"] = {"providerID": used["providerID"], "modelID": used["id"]}
            body["variant"] = used.get("variant")
        body = {name: value for name, value in body.items() if value is not None}
        self.client.call("POST", f"/session/{session.id}/{'prompt_async' if wake else 'message'}", body)

    def interrupt(self, session: Ref) -> None:
        """An abort ends the children first, which wakes their parent. A second abort reaches the parent sooner."""
        abort = partial(self.client.call, "POST", f"/session/{session.id}/abort")
        with ThreadPoolExecutor(1) as pool:
            first = pool.submit(abort)
            for pause in ABORT_AGAIN_AFTER:
                if wait([first], pause).not_done:
                    with suppress(SourceError):
                        abort()
            first.result()

    def subagent_effect(self, session: Ref, agent: str) -> str:
        info = self.session_with_agent(session.id)
        agent = info.get("agent") or agent or "build"
        definitions = self.get_list("/agent", directory=session.directory)
        own = [rule for definition in definitions if definition["name"] == agent for rule in definition["permission"]]
        rules = [(rule["permission"], rule["pattern"], rule["action"]) for rule in own + info.get("permission", [])]
        return wildcards.effect(rules, "task", agent)

    def spawn(self, parent: Ref, key: str, title: str) -> SessionSeen:
        # OpenCode 1 chooses the child's id, so a retry finds the child by our key in its metadata.
        metadata = {"sessionsite": key}
        child = next(
            (info for info in self.get_list(f"/session/{parent.id}/children") if info.get("metadata") == metadata), None
        )
        if child is None:
            info = self.session_with_agent(parent.id)
            body = {name: info[name] for name in ("agent", "model", "permission") if info.get(name)}
            body |= {"parentID": parent.id, "title": title, "metadata": metadata}
            child = self.client.call("POST", "/session", body, directory=info["directory"])
        return objects.session(child, self.projects)

    def context_limits(self, directory: str) -> dict[str, int]:
        providers = expect(list, expect(dict, self.get("/config/providers", directory=directory)).get("providers"))
        return usage.context_limits(each(lambda provider: provider["models"].values(), providers))

    def branches(self, directories: Collection[str]) -> dict[str, str]:
        def branch(directory: str) -> list[str]:
            if name := expect(dict, self.get("/vcs", directory=directory)).get("branch"):
                return [str(name)]
            project = expect(dict, self.get("/project/current", directory=directory))
            return [DETACHED if project.get("vcs") else NO_REPOSITORY]

        return {directory: found[0] for directory, found in gather(branch, directories).answers.items() if found}

    def ways_back(self, session: Ref, *, is_service: bool) -> WaysBack:
        link = f"{self.client.url}/{url_segment(session.directory)}/session/{session.id}"
        command = ["opencode", "attach", self.client.url, "--dir", session.directory, "--session", session.id]
        return WaysBack(link, command)

    def folder(self, path: str) -> str:
        """OpenCode 1 would make a session in any path. Only listing its files fails, and with no reason given."""
        try:
            self.get_list("/file", directory=path, path=".")
        except SourceError as error:
            if error.status != 500:
                raise
            self.unload_if_idle(path)
            raise Gone(str(error)) from None
        project = expect(dict, self.get("/project/current", directory=path))
        self.projects[project["id"]] = checked_path(project["worktree"])
        return expect(dict, self.get("/path", directory=path))["directory"]

    def unload_if_idle(self, directory: str) -> None:
        """A path that was loaded while it was missing would count as outside git, even once a worktree is there."""
        with suppress(SourceError):
            if not self.get("/session/status", directory=directory):
                self.client.call("POST", "/instance/dispose", directory=directory)

    def choices(self, directory: str) -> Choices:
        agents, providers = (self.get(path, directory=directory) for path in ("/agent", "/config/providers"))
        return Choices(
            [agent["name"] for agent in agents if agent["mode"] != "subagent" and not agent.get("hidden")],
            [f"{provider['id']}/{model}" for provider in providers["providers"] for model in provider["models"]],
        )

    def create(self, directory: str, title: str, agent: str, model: str) -> SessionSeen:
        info = self.client.call("POST", "/session", session_fields(title, agent, model), directory=directory)
        return objects.session(info, self.projects)


def step_of(body: Json) -> Json:
    return objects.with_finish(body["info"], next((part["type"] for part in body.get("parts", [])), ""))


def is_step(body: Json) -> bool:
    return body.get("info", {}).get("role") == "assistant"
