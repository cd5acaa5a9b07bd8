"""The kinds of inbox item, and the decision that settles one. `InboxItem` stores both as JSON.

A kind is a subclass of `Content`. Its card is templates/parts/items/<kind>.html, and `decisions.decide` names the
function that carries out a decision on it.
"""

from inbox.items.alert import Alert
from inbox.items.choices import Action, Kind, State
from inbox.items.content import Content, Request, UnseenRequest
from inbox.items.decision import Decision
from inbox.items.permission import Permission
from inbox.items.question import Questions
from inbox.items.review import Ask, Review, Send, Spawn

KINDS: dict[str, type[Content]] = {
    content_class.kind: content_class
    for content_class in (Permission, Questions, Ask, Send, Spawn, Alert, UnseenRequest)
}
# The kinds that block a session. They are plain strings, because raw SQL includes this tuple's repr.
REQUESTS = tuple(str(kind) for kind, content_class in KINDS.items() if issubclass(content_class, Request))

__all__ = [
    "KINDS",
    "REQUESTS",
    "Action",
    "Alert",
    "Ask",
    "Content",
    "Decision",
    "Kind",
    "Permission",
    "Questions",
    "Request",
    "Review",
    "Send",
    "Spawn",
    "State",
]
