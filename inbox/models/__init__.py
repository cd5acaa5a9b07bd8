from inbox.models.budget import Budget
from inbox.models.changed_file import ChangedFile
from inbox.models.child_binding import ChildBinding
from inbox.models.entry import Entry
from inbox.models.file_edit import FileEdit
from inbox.models.grant import Grant
from inbox.models.item import InboxItem
from inbox.models.ledger_line import LedgerLine
from inbox.models.message import Message
from inbox.models.notification import Notification, NotificationAddress
from inbox.models.policy import Policy
from inbox.models.project import Project
from inbox.models.server import Server
from inbox.models.session import Session
from inbox.models.site import Site
from inbox.models.submission import Submission
from inbox.models.token import Token
from inbox.models.usage_sum import UsageSum

__all__ = [
    "Budget",
    "ChangedFile",
    "ChildBinding",
    "Entry",
    "FileEdit",
    "Grant",
    "InboxItem",
    "LedgerLine",
    "Message",
    "Notification",
    "NotificationAddress",
    "Policy",
    "Project",
    "Server",
    "Session",
    "Site",
    "Submission",
    "Token",
    "UsageSum",
]
