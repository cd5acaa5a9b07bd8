"""The text of a notification, for browsers and for Apprise."""

from typing import NamedTuple

from django.conf import settings
from django.urls import reverse

from inbox.lib.characters import spell_out_hidden
from inbox.lib.summaries import counted, line
from inbox.models import InboxItem, Session, Site


class Notice(NamedTuple):
    id: str
    text: str
    path: str


def waiting(item: InboxItem, sessions: dict[str, Session], with_command: bool = False) -> Notice:
    asker = sessions[item.session_id]
    root = sessions[asker.root_id]
    names = [root.project_name, root.name] if asker is root else [root.project_name, root.name, asker.name]
    text = f"{' › '.join(line(name, 60) for name in names)} {item.content_class.notification_text}"
    if with_command:
        text += f": {line(item.summary)}"
    return Notice(item.id, spell_out_hidden(text), reverse("item", args=[item.id]))


def finished(root: Session) -> Notice:
    ending = "failed" if root.run == Session.Run.FAILED else "finished"
    text = f"{line(root.project_name, 60)} › {line(root.name, 60)} has {ending}"
    return Notice(f"{root.id}@{root.ended_at}", spell_out_hidden(text), reverse("session", args=[root.id]))


def heading(items: int, trees: int) -> str:
    counts = ((items, "request", "waiting"), (trees, "tree", "ended"))
    parts = [f"{counted(number, noun)} {state}" for number, noun, state in counts if number]
    return f"Sessionsite: {', '.join(parts)}"


def absolute(site: Site, path: str) -> str:
    return (settings.PUBLIC_URL or site.url) + path.removeprefix(settings.SUB_PATH)
