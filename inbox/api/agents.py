"""The endpoints for agent tokens."""

from hashlib import sha256
from typing import Annotated, Any

from ninja import Body, Query, Router
from pydantic import BaseModel, Field

from inbox import limits
from inbox.api import long_polls
from inbox.api.schemas import responses
from inbox.events import Id, Reported, Time
from inbox.items import State
from inbox.lib.threads import run, waits
from inbox.models import Server
from inbox.sync import agents
from inbox.talk import catalog, framing
from inbox.web.guard import Request

router = Router(tags=["agents"])


class Batch(BaseModel):
    events: list[Annotated[Reported, Field(discriminator="type")]] = Field(max_length=limits.BATCH_EVENTS)
    alive: list[Id] | None = Field(
        default=None, description="The sessions that this process still runs or waits on. Default: all of the token's."
    )


class Stops(BaseModel):
    stops: list[str] = Field(description="Your running sessions that a person has stopped.")


class Poll(BaseModel):
    wait: float = Field(default=0, ge=0, le=limits.POLL_SECONDS, description="Seconds to wait for a change.")


class Outcome(Stops):
    state: State
    action: str | None
    text: str = Field(description="The person's reason, if they gave one.")
    answers: list[list[str]]


class IncomingMessage(BaseModel):
    id: str
    session_id: str
    kind: str
    sender_id: str | None
    text: str
    framed: str = Field(description="The text as a model should read it, in a frame that names its sender.")
    ask_id: str | None = Field(description="For an ask, its replyTo; for an answer or a note, the id of the ask.")
    wake: bool = Field(description="Whether an idle session should start a run for it.")


class Mail(Stops):
    messages: list[IncomingMessage]


class Receipt(BaseModel):
    messages: list[Id] = Field(default=[], max_length=limits.BATCH_EVENTS)
    stops: list[Id] = Field(default=[], max_length=limits.BATCH_EVENTS)
    at: Time | None = Field(default=None, description="When you read the messages, if you time your own entries.")


class Result(BaseModel):
    text: str
    ask_id: str | None = Field(description="For `ask`, the `ask_id` that its answer will have.")


def server_of(request: Request) -> Server:
    assert request.token.server
    return request.token.server


@router.post("/events", response=responses(Stops))
def post_events(request: Request, body: Batch) -> Any:
    """Stores a batch whole, or refuses it whole. An empty batch is a heartbeat."""
    agents.report(server_of(request), body.events, sha256(request.body).hexdigest(), body.alive)
    return {"stops": agents.stops(server_of(request))}


@router.get("/requests/{id}", response=responses(Outcome, 404))
async def get_decision(request: Request, id: str, poll: Query[Poll]) -> Any:
    """Responds as soon as the request is settled or its session is stopped, or when the time is up."""
    server = server_of(request)

    def record_contact() -> str:
        session_id = agents.request(server, id).session_id
        agents.touch(server, session_id)
        return session_id

    def read_outcome() -> Outcome:
        item = agents.request(server, id)
        decision = None if item.pending else item.parsed_decision
        return Outcome(
            state=State(item.state),
            stops=agents.stops(server),
            action=decision.action if decision else None,
            text=decision.text if decision else "",
            answers=decision.answers if decision else [],
        )

    def is_finished(outcome: Outcome) -> bool:
        return outcome.state != State.PENDING or session_id in outcome.stops

    session_id = await run(waits, record_contact)
    return await long_polls.poll(request, read_outcome, is_finished, poll.wait, ("session", session_id))


@router.get("/inbox", response=responses(Mail))
async def get_mail(request: Request, poll: Query[Poll], session: str = "") -> Any:
    """Messages and stop requests, for one session or all. Each is returned until you acknowledge it."""
    server = server_of(request)

    def read_inbox() -> dict[str, Any] | None:
        messages = [
            vars(message)
            | {
                "framed": framing.body(message),
                "sender_id": message.sender_id or None,
                "ask_id": message.item_id or None,
            }
            for message in agents.messages(server, session)
        ]
        stops = [id for id in agents.stops(server) if session in ("", id)]
        return {"messages": messages, "stops": stops} if messages or stops else None

    await run(waits, agents.touch, server, session)
    subject = ("session", session) if session else ("server", server.id)
    return await long_polls.poll(request, read_inbox, bool, poll.wait, subject) or {"messages": [], "stops": []}


@router.post("/inbox/ack", response=responses(Stops, 404))
def acknowledge(request: Request, body: Receipt) -> Any:
    """Reports that these messages were read, and that these sessions have stopped."""
    agents.acknowledge(server_of(request), body.messages, body.stops, body.at)
    return {"stops": agents.stops(server_of(request))}


@router.post("/sessions/{id}/tools/{tool}", response=responses(Result, 404))
async def call_tool(request: Request, id: str, tool: str, arguments: Body[dict[str, Any]]) -> Any:
    """Calls one of the agent tools as this session of yours."""
    await run(waits, agents.touch, server_of(request), id)
    result = await catalog.call(server_of(request).id, id, tool, arguments)
    return result._asdict()
