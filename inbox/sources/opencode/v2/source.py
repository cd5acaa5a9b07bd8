"""Calls to an OpenCode 2 server."""

from collections.abc import AsyncGenerator, Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal
from urllib.parse import quote

from inbox import clock, limits
from inbox.calls import FileChange
from inbox.events import AnyEvent, RequestSeen, SessionSeen, StampedEvent, StateSeen, TranscriptOutdated
from inbox.lib import summaries
from inbox.lib.checkouts import DETACHED, NO_REPOSITORY
from inbox.sources import mcp_forms
from inbox.sources.capabilities import (
    Always,
    AlwaysReach,
    BackgroundCommands,
    Branches,
    Cascades,
    CheckoutDiffs,
    Choices,
    Command,
    ContextLimits,
    LiveOutput,
    Messages,
    OutputChecks,
    Recalling,
    Reopening,
    SavedRule,
    SavedRules,
    Spawning,
    Starting,
    Steering,
    Stopping,
    Switching,
    ToolBlocking,
    ToolRegistration,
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
from inbox.sources.opencode.client import Client, expect, not_opencodes
from inbox.sources.opencode.gathering import Gathered, gather
from inbox.sources.opencode.v2 import objects
from inbox.sources.opencode.v2.stream import Translator

TOOLS = "/api/experimental/mcp/site"
# "**" matches all that "*" does. But with "*" the model is offered no tools, which would spoil a person's next prompt.
# The odd spelling also distinguishes this rule from a person's own.
BLOCKING_RULE = {"action": "*", "resource": "**", "effect": "deny"}


def located(directory: str) -> dict[str, Any]:
    return {"location[directory]": directory}


def data_of(answer: Any) -> Any:
    if "data" not in expect(dict, answer):
        raise not_opencodes()
    return answer["data"]


class OpenCode2(
    OpenCode,
    LiveOutput,
    CheckoutDiffs,
    ContextLimits,
    OutputChecks,
    Messages,
    Recalling,
    Stopping,
    ToolBlocking,
    BackgroundCommands,
    Starting,
    Steering,
    Switching,
    Branches,
    Reopening,
    Spawning,
    Always,
    Cascades,
    SavedRules,
    ToolRegistration,
):
    permissions_end_with_run = False
    subagent_tool = "subagent"

    def __init__(self, client: Client) -> None:
        super().__init__(client)
        # For each session, how many bytes each of its commands had printed when we last asked.
        self.output_sizes: dict[str, dict[str, int]] = {}

    def get(self, path: str, /, **query: Any) -> Any:
        return data_of(self.client.call("GET", f"/api{path}", **query))

    def checkout_diff(self, directory: str) -> list[FileChange] | None:
        answer = self.get("/vcs/diff", mode="working", context=checkout_diffs.CONTEXT_LINES, **located(directory))
        if not answer and not expect(dict, self.get("/vcs", **located(directory))).get("provider"):
            return None
        return checkout_diffs.files_in(answer)

    def stream(self) -> AsyncGenerator[str, None]:
        return self.client.stream("/api/event", heartbeat=15)

    def translator(self) -> Translator:
        return Translator(self.projects, lambda: setattr(self, "directories_changed", True), self.note_branch_change)

    def listing(self, infos: list[Json]) -> list[AnyEvent]:
        def read(info: Json) -> list[AnyEvent]:
            return [
                TranscriptOutdated(session=info["id"], updated_at=objects.last_change(info)),
                objects.session(info, self.projects),
            ]

        return each(read, infos)

    def recent(self, watched: Sequence[Ref]) -> tuple[list[AnyEvent], set[str]]:
        projects = expect(list, self.client.call("GET", "/api/project", archived="true"))
        self.projects.update((row["id"], row["canonical"]) for row in projects)
        return self.listing(self.get("/session", limit=200)), self.loaded()

    def loaded(self) -> set[str]:
        return {location["directory"] for location in expect(list, self.client.call("GET", "/api/debug/location"))}

    def sessions(self) -> Iterator[list[StampedEvent]]:
        cursor = None
        while True:
            stamp = clock.stamp()
            page = self.client.call("GET", "/api/session", limit=500, cursor=cursor)
            if not data_of(page):
                return
            active = self.get("/session/active")
            ended = each(lambda info: [objects.ending(info)], (i for i in page["data"] if i.get("id") not in active))
            yield stamped(stamp, [*self.listing(page["data"]), *ended])
            if not (cursor := page["cursor"].get("next")):
                return

    def permissions(self, directory: str) -> list[RequestSeen]:
        return each(objects.permission, self.get("/permission/request", **located(directory)))

    def forms(self, directory: str) -> list[RequestSeen]:
        return each(objects.form, self.get("/form", **located(directory)))

    def running(self, directories: set[str]) -> Gathered[StateSeen]:
        return Gathered({"all": [StateSeen(session=id, state="working") for id in self.get("/session/active")]})

    def describe(self, id: str) -> list[AnyEvent]:
        if objects.is_form(id):
            forms = ((form, where) for where in self.loaded() for form in self.get("/form", **located(where)))
            return [objects.form_session(form, where) for form, where in forms if form["id"] == id]
        info = self.get(f"/session/{id}")
        return self.listing([info]) + self.failure(info)

    def failure(self, info: Json) -> list[AnyEvent]:
        """A session says that its last run failed. Only the message that closed the run says why."""
        if info.get("outcome") != "failed":
            return []
        closing = self.get(f"/session/{info['id']}/message", type="idle", limit=1)
        return each(lambda body: objects.failed_run(info, body), closing)

    def ending(self, id: str) -> list[AnyEvent]:
        if objects.is_form(id):
            return []
        return each(lambda info: [objects.ending(info)], [self.get(f"/session/{id}")])

    def page(self, id: str, cursor: str | None, limit: int) -> tuple[list[AnyEvent], str | None]:
        if objects.is_form(id):
            return [], None
        page = self.client.call("GET", f"/api/session/{id}/message", limit=limit, cursor=cursor)
        bodies = data_of(page)
        steps = [index for index, body in enumerate(bodies) if body.get("type") == "assistant"]
        # The newest step, and whatever came after it.
        newest = 0 if cursor else steps[0] + 1 if steps else len(bodies)
        entries = each(lambda body: objects.message(id, body, newest=False), reversed(bodies[newest:]))
        entries += each(lambda body: objects.message(id, body, newest=True), reversed(bodies[:newest]))
        return entries, page["cursor"].get("next") if len(bodies) == limit else None

    def message(self, id: str, message: str) -> list[AnyEvent]:
        body = self.get(f"/session/{id}/message/{quote(message, safe='')}")
        return each(lambda body: objects.message(id, body, newest=True), [body])

    def has_printed(self, session: Ref, since: int) -> bool:
        """The stream is silent while a command prints, so we see whether its output has grown."""
        where = located(session.directory)
        current = [shell["id"] for shell in self.shells_since(session, since)]
        sizes = {id: self.get(f"/shell/{id}/output", limit=1, **where)["size"] for id in current}
        before = self.output_sizes.pop(session.id, {})
        if sizes:
            self.output_sizes[session.id] = sizes
        return any(size > before.get(id, 0) for id, size in sizes.items())

    def shells_since(self, session: Ref, since: int) -> list[Json]:
        """A command that began earlier was left in the background, and says nothing of the call that runs now."""
        own = [shell for shell in self.get("/shell", **located(session.directory)) if shell_owner(shell) == session.id]
        return [shell for shell in own if shell["time"]["started"] >= since]

    def output_so_far(self, session: Ref, command: Command) -> str:
        """A shell does not name its call, so it is known by its command."""
        shells = self.shells_since(session, command.called_at)
        shell = next((shell for shell in shells if shell.get("command") == command.text), None)
        if shell is None:
            return ""
        path = f"/shell/{shell['id']}/output"
        query = {"limit": limits.STORED_OUTPUT, **located(session.directory)}
        start = self.get(path, **query)
        if start["size"] <= limits.STORED_OUTPUT:
            return start["output"]
        half = limits.STORED_OUTPUT // 2
        end = self.get(path, cursor=start["size"] - half, **query)
        return start["output"][:half] + summaries.CUT + end["output"]

    def reply(self, session: Ref, decision: Decision) -> None:
        if decision.kind == "permission":
            body = {"decision": {"allow": "once", "always": "always"}.get(decision.action, "reject")}
            if decision.action == "deny":
                body["message"] = decision.text
            self.client.call("POST", f"/api/session/{session.id}/permission/{decision.request}/reply", body)
            return
        owner = session.id
        where = {}
        if objects.is_form(session.id):
            owner = objects.NO_SESSION
            where = located(session.directory)
        form = f"/api/session/{owner}/form/{decision.request}"
        if decision.action == "dismiss":
            self.client.call("DELETE", form, message=decision.text, **where)
        else:
            pairs = zip(decision.questions, decision.answers, strict=True)
            answer = {question.key: mcp_forms.typed(question, values) for question, values in pairs if values}
            self.client.call("POST", f"{form}/reply", {"answer": answer}, **where)

    def always_reach(self, project_name: str, directory: str) -> AlwaysReach:
        terms = ". OpenCode saves this, and keeps it after a restart."
        return AlwaysReach(f"every session of the project {project_name}", terms)

    def always_scope(self) -> Literal["directory"]:
        return "directory"

    def deliver(self, session: Ref, id: str, text: str, *, from_person: bool, wake: bool) -> None:
        route = "prompt" if from_person else "synthetic"
        self.client.call("POST", f"/api/session/{session.id}/{route}", {"id": id, "text": text, "resume": wake})

    def wake(self, session: Ref, id: str, text: str, *, from_person: bool) -> None:
        self.deliver(session, id, text, from_person=from_person, wake=True)

    def choices_for(self, session: Ref) -> Choices:
        return self.choices(session.directory)

    def deliver_with(self, session: Ref, id: str, text: str, agent: str, model: str) -> None:
        # A repeat must not switch again, since the person may have switched back meanwhile.
        if self.has_message(session, id):
            return
        self.switch(session, agent, model)
        self.deliver(session, id, text, from_person=True, wake=True)

    def switch(self, session: Ref, agent: str, model: str) -> None:
        for name, value in changed_fields(self.get(f"/session/{session.id}"), agent, model).items():
            self.client.call("POST", f"/api/session/{session.id}/{name}", {name: value})

    def has_message(self, session: Ref, id: str) -> bool:
        """Looks in the inbox first, since a message moves from there to the transcript."""
        if any(item["id"] == id for item in self.get(f"/session/{session.id}/inbox")):
            return True
        with suppress(Gone):
            return bool(self.get(f"/session/{session.id}/message/{id}"))
        return False

    def interrupt(self, session: Ref) -> None:
        self.client.call("POST", f"/api/session/{session.id}/interrupt")

    def block_tools(self, session: Ref) -> None:
        self.set_rules(session, [*self.own_rules(session), BLOCKING_RULE])

    def unblock_tools(self, session: Ref) -> None:
        self.set_rules(session, self.own_rules(session))

    def sessions_with_commands(self, directory: str) -> set[str]:
        if directory not in self.loaded():
            return set()
        return {shell_owner(shell) for shell in self.get("/shell", **located(directory))}

    def end_commands(self, session: Ref) -> None:
        where = located(session.directory)
        for shell in self.get("/shell", **where):
            if shell_owner(shell) == session.id:
                with suppress(Gone):
                    self.client.call("DELETE", f"/api/shell/{shell['id']}", **where)

    def own_rules(self, session: Ref) -> list[Json]:
        return [rule for rule in self.get(f"/session/{session.id}").get("permissions", []) if rule != BLOCKING_RULE]

    def set_rules(self, session: Ref, rules: list[Json]) -> None:
        self.client.call("PATCH", f"/api/session/{session.id}", {"permissions": rules})

    def agent_and_model(self, info: Json) -> Json:
        """A session that uses the default agent and model does not name them, but each of its steps does."""
        bodies = self.get(f"/session/{info['id']}/message", limit=10)
        step: Json = next((body for body in bodies if body["type"] == "assistant"), {})
        return {name: value for name in ("agent", "model") if (value := info.get(name) or step.get(name))}

    def subagent_effect(self, session: Ref, agent: str) -> str:
        # Asking OpenCode to evaluate this would raise a real request whenever the answer is "ask".
        info = self.get(f"/session/{session.id}")
        agent = info.get("agent") or agent or "build"
        own = self.get(f"/agent/{quote(agent, safe='')}", **located(session.directory))["permissions"]
        rules = [(rule["action"], rule["resource"], rule["effect"]) for rule in own + info.get("permissions", [])]
        return wildcards.effect(rules, "subagent", agent)

    def spawn(self, parent: Ref, key: str, title: str) -> SessionSeen:
        # OpenCode copies the parent's directory and rules when they are left out.
        body = {"id": key.replace("msg_", "ses_", 1), "parentID": parent.id, "title": title}
        body |= self.agent_and_model(self.get(f"/session/{parent.id}"))
        return objects.session(data_of(self.client.call("POST", "/api/session", body)), self.projects)

    def context_limits(self, directory: str) -> dict[str, int]:
        if directory not in self.loaded():
            return {}
        return usage.context_limits(expect(list, self.get("/model", **located(directory))))

    def branches(self, directories: Collection[str]) -> dict[str, str]:
        answers = gather(self.branch, self.loaded().intersection(directories)).answers
        return {directory: found[0] for directory, found in answers.items() if found}

    def branch(self, directory: str) -> list[str]:
        vcs = expect(dict, self.get("/vcs", **located(directory)))
        if vcs.get("provider"):
            return [str(mapping(vcs.get("branch")).get("current") or DETACHED)]
        # A repository has no provider either, for a moment after its directory is loaded.
        project = mapping(self.location(directory).get("project"))
        projects = expect(list, self.client.call("GET", "/api/project", archived="true"))
        is_repository = any(row["id"] == project.get("id") and row.get("vcs") for row in projects)
        return [] if is_repository else [NO_REPOSITORY]

    def location(self, directory: str) -> Json:
        return expect(dict, self.client.call("GET", "/api/location", **located(directory)))

    def ways_back(self, session: Ref, *, is_service: bool) -> WaysBack:
        if objects.is_form(session.id):
            return WaysBack("", [])
        link = f"{self.client.url}/server/{url_segment(self.client.url)}/session/{session.id}"
        server = [] if is_service else ["--server", self.client.url]
        return WaysBack(link, ["opencode", *server, "--session", session.id])

    def folder(self, path: str) -> str:
        # OpenCode keeps a project for each path that it is asked to load, even a mistyped one. So look from elsewhere.
        if elsewhere := min(self.loaded(), default=""):
            try:
                self.get("/fs/list", path=path, **located(elsewhere))
            except Gone as error:
                # Otherwise it is the other directory that has been removed.
                if "Directory not found" in str(error):
                    raise
        try:
            location = self.location(path)
        except SourceError as error:
            # The answer for a file.
            if error.status == 500:
                raise Gone(str(error)) from None
            raise
        self.projects[location["project"]["id"]] = checked_path(location["project"]["canonical"])
        return location["directory"]

    def choices(self, directory: str) -> Choices:
        agents, models = (self.get(path, **located(directory)) for path in ("/agent", "/model"))
        return Choices(
            [agent["id"] for agent in agents if agent["mode"] != "subagent" and not agent.get("hidden")],
            [objects.model_name(model) for model in models if model.get("enabled", True)],
        )

    def create(self, directory: str, title: str, agent: str, model: str) -> SessionSeen:
        body = session_fields(title, agent, model) | {"location": {"directory": directory}}
        return objects.session(data_of(self.client.call("POST", "/api/session", body)), self.projects)

    def recall(self, session: Ref, id: str) -> bool:
        # OpenCode answers 204 even when the message is in the transcript already.
        self.client.call("DELETE", f"/api/session/{session.id}/inbox/{id}")
        try:
            self.get(f"/session/{session.id}/message/{id}")
        except Gone:
            return True
        return False

    def saved_rules(self) -> list[SavedRule]:
        def of_project(id: str) -> list[SavedRule]:
            found = self.get("/permission/saved", projectID=id)
            return [SavedRule(rule["id"], self.projects[id], rule["action"], rule["resource"]) for rule in found]

        return gather(of_project, list(self.projects)).all_or_raise()

    def revoke(self, saved: str) -> None:
        self.client.call("DELETE", f"/api/permission/saved/{quote(saved, safe='')}")

    def tools_status(self, directory: str) -> str:
        ours = (server for server in self.get("/mcp", **located(directory)) if server["name"] == "site")
        return next((server["status"]["status"] for server in ours), "missing")

    def offer_tools(self, url: str, secret: str, done: set[str]) -> bool:
        config = {"type": "remote", "url": url, "oauth": False, "codemode": False}
        config |= {"headers": {"Authorization": f"Bearer {secret}"}}

        def offer(directory: str) -> list[str]:
            status = self.tools_status(directory) if directory in done else "missing"
            if status == "missing":
                self.client.call("PUT", TOOLS, {"config": config}, **located(directory))
                done.add(directory)
            elif status == "failed":
                self.client.call("POST", f"{TOOLS}/connect", **located(directory))
            return [status]

        return set(gather(offer, self.loaded()).all_or_raise()) <= {"connected", "disabled"}

    def withdraw_tools(self) -> None:
        def withdraw(directory: str) -> list[None]:
            return [self.client.call("DELETE", TOOLS, **located(directory))]

        gather(withdraw, self.loaded()).all_or_raise()


def shell_owner(shell: Json) -> str:
    return str(mapping(shell.get("metadata")).get("sessionID", ""))
