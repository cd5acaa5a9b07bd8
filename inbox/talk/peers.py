"""Whom an agent may address. No answer and no refusal reveals a session of another project."""

from typing import NamedTuple

from django.db.models import Q, QuerySet

from inbox import limits
from inbox.lib import summaries
from inbox.models import Server, Session
from inbox.refusals import Refusal

LISTED = 50


class Peer(NamedTuple):
    id: str
    title: str
    state: str
    relation: str


def reachable(caller: Session) -> QuerySet[Session]:
    listed = Session.objects.filter(known=True, deleted=False, archived=False, archived_here=False)
    return listed.filter(Q(obstacle=None) | Q(obstacle="")).exclude(id=caller.id)


def groups(caller: Session, tool: str) -> list[QuerySet[Session]]:
    own_tree = [reachable(caller).filter(root_id=caller.root_id)] if tool == "send" else []
    other_roots = [] if caller.parent_id else [reachable(caller).filter(project=caller.project, parent_id="")]
    if tool == "ask":
        answering = [server.id for server in Server.objects.filter(followed=True) if server.answers_asks]
        return [roots.filter(server__in=answering) for roots in other_roots]
    return own_tree + other_roots


def listing(caller: Session, tool: str, count: int = LISTED, **match: str) -> list[Peer]:
    """The sessions that the caller may address with this tool, latest activity first."""
    columns = ("id", "title", "parent_id", "run", "requests", "reviews", "unreachable_since", "server")
    return [
        Peer(session.id, session.name, session.state, relation(caller, session))
        for group in groups(caller, tool)
        for session in group.filter(server__followed=True, **match).only(*columns).order_by("-tree_updated_at")[:count]
    ]


def relation(caller: Session, other: Session) -> str:
    if other.id == caller.parent_id:
        return "your parent"
    if other.parent_id == caller.id:
        return "your child"
    return "in your tree" if other.parent_id or other.id == caller.root_id else "top-level"


def choices(found: list[Peer]) -> str:
    return "; ".join(f'{id} "{summaries.line(title, 80)}"' for id, title, *_ in found[: limits.CANDIDATES])


def resolve(caller: Session, typed: str, tool: str) -> str:
    """The id of the one session that `typed` names exactly. Nothing is ever guessed."""
    if tool == "ask" and caller.parent_id:
        raise Refusal("A subagent cannot ask other sessions. Tell your parent, with site_send_message_to_parent.")
    name = typed.strip()
    found = listing(caller, tool, 1, id=name) or (
        listing(caller, tool, limits.CANDIDATES + 1, title=name) if name else []
    )
    if len(found) == 1:
        return found[0].id
    if found:
        more = ", among others" if len(found) > limits.CANDIDATES else ""
        raise Refusal(f"Several sessions have that title{more}: {choices(found)}. Pass one of these ids.")
    real = choices(listing(caller, tool, limits.CANDIDATES))
    advice = (
        f"Pass one of these ids: {real}." if real else "There is no session that you can address; carry on without."
    )
    raise Refusal(f"{why_not(caller, name, tool)} {advice}")


def why_not(caller: Session, name: str, tool: str) -> str:
    if name in (caller.id, caller.name):
        return "That is your own session."
    near = Session.objects.filter(project=caller.project, deleted=False)
    other = near.filter(id=name).first() or near.filter(title=name, parent_id="", archived=True).first()
    if other is None or not name:
        return "No session that you can address has that id or title."
    if other.archived or other.archived_here:
        return "That session is archived."
    if not other.server.followed:
        return "That session's server is no longer followed."
    if other.obstacle:
        return "That session cannot be written to now."
    if tool == "ask" and not other.server.answers_asks:
        return "That session has no tool with which to answer. You can write to it with site_send."
    if tool == "ask":
        return "That session is a subagent, and only top-level sessions can be asked."
    return "That session is in another tree, and only top-level sessions can write to each other."
