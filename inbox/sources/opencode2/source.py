"""Calls to an OpenCode 2 server."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from inbox import clock
from inbox.events import AnyEvent, Behind, Heard, Question, RequestSeen, StateSeen
from inbox.sources.interface import Decision, Ref
from inbox.sources.opencode import Json, OpenCode, each, stamped
from inbox.sources.opencode2 import objects
from inbox.sources.opencode2.stream import Translator


def located(directory: str) -> dict[str, Any]:
    return {"location[directory]": directory}


class OpenCode2(OpenCode):
    forks_copy_cost = False
    reading_boots = False
    goes_on_after_refusal = True
    saves_always = True

    def get(self, path: str, **query: Any) -> Any:
        return self.client.call("GET", f"/api{path}", **query)["data"]

    def stream(self) -> AsyncGenerator[str, None]:
        return self.client.stream("/api/event", heartbeat=15)

    def translator(self) -> Translator:
        return Translator(self.projects)

    def listing(self, infos: list[Json]) -> list[AnyEvent]:
        def read(info: Json) -> list[AnyEvent]:
            return [
                Behind(session=info["id"], updated_at=objects.last_change(info)),
                objects.session(info, self.projects),
            ]

        return each(read, infos)

    def recent(self, watched: Sequence[Ref]) -> tuple[list[AnyEvent], set[str]]:
        self.projects.update((row["id"], row["canonical"]) for row in self.client.call("GET", "/api/project"))
        loaded = {location["directory"] for location in self.client.call("GET", "/api/debug/location")}
        return self.listing(self.get("/session", limit=200)), loaded

    def sessions(self) -> Iterator[list[Heard]]:
        cursor = None
        while True:
            stamp = clock.stamp()
            page = self.client.call("GET", "/api/session", limit=500, cursor=cursor)
            if not page["data"]:
                return
            active = self.get("/session/active")
            ended = each(lambda info: [objects.ending(info)], (i for i in page["data"] if i.get("id") not in active))
            yield stamped(stamp, [*self.listing(page["data"]), *ended])
            if not (cursor := page["cursor"].get("next")):
                return

    def requests(self, directory: str) -> list[RequestSeen]:
        permissions = each(objects.permission, self.get("/permission/request", **located(directory)))
        return permissions + each(objects.form, self.get("/form", **located(directory)))

    def running(self, directories: set[str]) -> list[StateSeen]:
        return [StateSeen(session=id, state="working") for id in self.get("/session/active")]

    def describe(self, id: str) -> list[AnyEvent]:
        return self.listing([self.get(f"/session/{id}")])

    def ending(self, id: str) -> list[AnyEvent]:
        return each(lambda info: [objects.ending(info)], [self.get(f"/session/{id}")])

    def page(self, id: str, cursor: str | None, limit: int) -> tuple[list[AnyEvent], str | None]:
        page = self.client.call("GET", f"/api/session/{id}/message", limit=limit, cursor=cursor)
        bodies = page["data"]
        newest = None if cursor else next((body for body in bodies if body.get("type") == "assistant"), None)
        entries = each(lambda body: objects.message(id, body, body is newest), reversed(bodies))
        return entries, page["cursor"].get("next") if len(bodies) == limit else None

    def message(self, id: str, message: str) -> list[AnyEvent]:
        body = self.get(f"/session/{id}/message/{quote(message, safe='')}")
        return each(lambda body: objects.message(id, body, newest=True), [body])

    def reply(self, session: Ref, decision: Decision) -> None:
        if decision.kind == "permission":
            body = {"decision": {"allow": "once", "always": "always"}.get(decision.action, "reject")}
            if decision.action == "deny":
                body["message"] = decision.text
            self.client.call("POST", f"/api/session/{session.id}/permission/{decision.request}/reply", body)
            return
        form = f"/api/session/{session.id}/form/{decision.request}"
        if decision.action == "dismiss":
            self.client.call("DELETE", form, message=decision.text)
        else:
            pairs = zip(decision.questions, decision.answers, strict=True)
            answer = {question.key: typed(question, values) for question, values in pairs if values}
            self.client.call("POST", f"{form}/reply", {"answer": answer})

    def deliver(self, session: Ref, id: str, text: str, *, from_person: bool, wake: bool) -> None:
        route = "prompt" if from_person else "synthetic"
        self.client.call("POST", f"/api/session/{session.id}/{route}", {"id": id, "text": text, "resume": wake})

    def wake(self, session: Ref, id: str, text: str, *, from_person: bool) -> None:
        self.deliver(session, id, text, from_person=from_person, wake=True)

    def interrupt(self, session: Ref) -> None:
        self.client.call("POST", f"/api/session/{session.id}/interrupt")


def typed(question: Question, values: list[str]) -> Any:
    match question.type:
        case "multiselect":
            return values
        case "boolean" | "external":
            return values[0] == "true"
        case "integer":
            return int(values[0])
        case "number":
            return float(values[0])
    return values[0]
