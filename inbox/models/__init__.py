from inbox.models.entry import Entry
from inbox.models.item import InboxItem
from inbox.models.message import Message
from inbox.models.notification import Notification, NotificationAddress
from inbox.models.project import Project
from inbox.models.rule import Rule
from inbox.models.server import Server
from inbox.models.session import Session
from inbox.models.site import Site
from inbox.models.submission import Submission
from inbox.models.token import Token

__all__ = [
    "Entry",
    "InboxItem",
    "Message",
    "Notification",
    "NotificationAddress",
    "Project",
    "Rule",
    "Server",
    "Session",
    "Site",
    "Submission",
    "Token",
]
