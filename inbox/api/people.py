"""The endpoints for viewer and operator tokens."""

from typing import Any

from ninja import Query, Router

from inbox.api import schemas
from inbox.api.schemas import Listing, Paging, responses
from inbox.control import prompts, starting, stopping
from inbox.decisions import decide
from inbox.items import State
from inbox.models import Budget, Session
from inbox.queries import changes, inbox, search, site, transcripts, trees, unloaded
from inbox.safeguards import blind_spots, budgets
from inbox.safeguards.budget_stops import budget_of
from inbox.sync import backfill, tree_changes
from inbox.web.guard import Request

router = Router(tags=["people"])


@router.get("/trees", response=responses(Listing[schemas.Session]))
def list_trees(request: Request, paging: Query[Paging]) -> Any:
    """Root sessions, latest activity first."""
    return paging.page_of(trees.roots())


@router.get("/trees/{id}", response=responses(Listing[schemas.Session], 404))
def get_tree(request: Request, id: str, paging: Query[Paging]) -> Any:
    """Every session in this session's tree, oldest first."""
    return paging.page_of(trees.members(trees.session(id).root_id))


@router.get("/trees/{id}/changes", response=responses(Listing[schemas.ChangedFile], 404))
def list_changes(request: Request, id: str, paging: Query[Paging]) -> Any:
    """The files that the edit calls of this session's tree have changed, by path."""
    root_id = trees.session(id).root_id
    tree_changes.complete(root_id)
    return paging.page_of(changes.of_tree(root_id))


@router.get("/sessions/{id}", response=responses(schemas.Session, 404))
def get_session(request: Request, id: str) -> Any:
    return trees.session(id)


@router.get("/sessions/{id}/entries", response=responses(Listing[schemas.Entry], 404))
def list_entries(request: Request, id: str, paging: Query[Paging]) -> Any:
    """The session's transcript, oldest first."""
    backfill.whole_transcript(trees.session(id))
    return paging.page_of(transcripts.lines(id).order_by("order", "id"))


@router.get("/sessions/{id}/tool-calls", response=responses(Listing[schemas.ToolCall], 404))
def list_tool_calls(request: Request, id: str, paging: Query[Paging]) -> Any:
    """Oldest first."""
    backfill.whole_transcript(trees.session(id))
    page = paging.page_of(transcripts.calls(id))
    children = trees.by_id(call.child_id for call in page["items"])
    for call in page["items"]:
        call.output = call.text
        if (child := children.get(call.child_id)) and child.known and child.parent_id != id:
            call.binding = None  # a fork copied this call, and the child belongs to the original session
    return page


@router.get("/sessions/{id}/messages", response=responses(Listing[schemas.Message], 404))
def list_messages(request: Request, id: str, paging: Query[Paging]) -> Any:
    """The session's own inbox, oldest first."""
    return paging.page_of(transcripts.messages(trees.session(id).id))


@router.post("/sessions/{id}/messages", response=responses(schemas.Message, 404, 409, 502))
def send_message(request: Request, id: str, body: schemas.NewMessage) -> Any:
    """Queues a message from you. The session reads it at its next step."""
    return prompts.send_message(id, body.text, request.token.person, body.agent or "", body.model or "")


@router.post("/sessions/{id}/stop", response=responses(schemas.Session, 404, 502))
def stop_session(request: Request, id: str) -> Any:
    """Stops the session and its descendants. They stay stopped until a person writes to them."""
    stopping.stop(id, request.token.person)
    return trees.session(id)


@router.get("/inbox", response=responses(Listing[schemas.Item]))
def list_items(request: Request, paging: Query[Paging], state: State = State.PENDING) -> Any:
    """Oldest first."""
    page = paging.page_of(inbox.items().filter(state=state), inbox.count_in(state))
    site.attach_servers([item for item in page["items"] if item.pending])
    return page


@router.get("/inbox/{id}", response=responses(schemas.Item, 404))
def get_item(request: Request, id: str) -> Any:
    return inbox.item(id)


@router.post("/inbox/{id}/decide", response=responses(schemas.Item, 404, 409, 502))
def decide_item(request: Request, id: str, body: schemas.Decision) -> Any:
    """Responds once the session's server has accepted the decision."""
    return decide.decide(id, body.action, request.token.person, body.text or "", body.answers, body.also)


@router.post("/sessions", response=responses(schemas.Session, 404, 502))
def start_session(request: Request, body: schemas.NewSession) -> Any:
    """Starts a session in any folder that exists on a followed server's machine."""
    return starting.start(body.project, body.server, body.text, request.token.person, body.agent, body.model)


@router.get("/trees/{id}/budget", response=responses(schemas.Budget, 404))
def get_budget(request: Request, id: str) -> Any:
    """The tree's own budget, or else its project's."""
    root = trees.session(trees.session(id).root_id)
    return described(budget_of(budgets.applying_to(root), root), root)


@router.put("/trees/{id}/budget", response=responses(schemas.Budget, 404))
def set_budget(request: Request, id: str, body: schemas.NewBudget) -> Any:
    amount_text = f"{body.amount:.9f}" if isinstance(body.amount, float) else body.amount or ""
    budget = budgets.set_budget(amount_text, request.token.person, session_id=id, count_estimates=body.count_estimates)
    return described(budget, trees.session(trees.session(id).root_id))


def described(budget: Budget | None, root: Session) -> dict[str, Any]:
    if budget is None:
        return {"amount": None, "count_estimates": None, "blind_spots": []}
    unseen = blind_spots.under(budget, root)
    return {"amount": budget.dollars, "count_estimates": budget.count_estimates, "blind_spots": unseen}


@router.get("/search", response=responses(schemas.Hits))
def find(request: Request, query: Query[schemas.Search]) -> Any:
    """Fifty hits a page: titles first, then the newest."""
    hits, more = search.find(query.q, query.project, None, query.state, query.page)
    return {"items": hits, "more": more, "unloaded": unloaded.sessions(query.project, None).count()}
