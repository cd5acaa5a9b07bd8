"""Some sources settle other requests along with the one that they get a reply to."""

from inbox import sources
from inbox.items import Action, Kind, Permission, State
from inbox.models import InboxItem, Session


def also_settled(item: InboxItem, action: Action) -> list[InboxItem]:
    """The other requests that the source will settle along with this reply."""
    permissions = InboxItem.objects.filter(state=State.PENDING, kind=Kind.PERMISSION, server_id=item.server_id)
    others = permissions.exclude(id=item.id)
    allows_only_this = action == Action.ALLOW or action.creates_grant
    if not item.is_a(Permission) or allows_only_this or not item.server.supports(sources.Cascades):
        return []
    if action != Action.ALWAYS:
        return list(others.filter(session_id=item.session_id))
    session: Session = item.session
    source = item.server.require(sources.Cascades)
    scope = {"session__directory": session.directory} if source.always_scope() == "directory" else {"session": session}
    saved = item.content_as(Permission)
    return [other for other in others.filter(**scope) if is_covered(source, other.content_as(Permission), saved)]


def is_covered(source: sources.Cascades, request: Permission, saved: Permission) -> bool:
    """Whether choosing Always for `saved` also allows `request`."""
    matched = (
        any(source.pattern_covers(pattern, resource) for pattern in saved.always) for resource in request.resources
    )
    return request.action == saved.action and all(matched)
