"""Tells a person who is away, through Apprise. A notice names sessions, and by default nothing that they run."""

from typing import Any

from django.conf import settings

from inbox import clock, notices
from inbox.batch import writing
from inbox.models import InboxItem, Rule, Session
from inbox.queries import site, trees
from inbox.refusals import NotFound, NotTaken, Refusal

# A tree is quiet for a moment between a child's end and its parent's waking.
FINISHED_AFTER = 3 * clock.SECOND
LINES = 10


def service(url: str) -> Any:
    import apprise  # slow to import, and most sites never need it

    return apprise.Apprise.instantiate(url)


def add(typed: str, with_commands: bool, by: str) -> None:
    found = service(typed.strip())
    if found is None:
        raise Refusal("That is not an Apprise URL; write it like ntfy://my-topic or slack://token/channel.")
    with writing() as batch:
        # The URL is a credential, so pages get only the service's name.
        name = f"{found.service_name}{', with commands' if with_commands else ''}"
        rule = Rule.objects.filter(kind="notify", value=typed.strip()).first() or Rule(
            kind="notify", value=typed.strip()
        )
        rule.subject, rule.with_commands, rule.created_by = name, with_commands, by
        batch.save(rule)


def post(rule: Rule, title: str, body: str) -> bool:
    import apprise

    sender = apprise.Apprise()
    sender.add(service(rule.value))
    # Chat services would page whoever an agent names.
    body = body.replace("@", "@\u200b")
    sent = bool(sender.notify(title=title, body=body, body_format=apprise.NotifyFormat.TEXT))
    Rule.objects.filter(id=rule.id).update(failed_at=0 if sent else clock.now())
    return sent


def send_test(rule_id: int) -> None:
    rule = Rule.objects.filter(kind="notify", id=rule_id).first()
    if rule is None:
        raise NotFound("That address has been removed.")
    if not post(rule, "Sessionsite test", f"Notifications reach you.\n{notices.absolute(site.current(), '')}"):
        raise NotTaken("The service did not take it; check the URL, and that this machine can reach it.")


def send_due() -> tuple[bool, bool]:
    """Sends one notification for all that is due. Says whether it tried to, and whether more may fall due."""
    wait = settings.NOTIFY_SECONDS * clock.SECOND
    waiting = list(InboxItem.objects.filter(state="pending", parked=False, notified=False, decision={}))
    ended = list(Session.objects.filter(finished_at__gt=0))
    roots = [root for root in ended if root.finished_at < clock.now() - FINISHED_AFTER]
    # Those that are nearly due go along, or a burst would be split in two.
    overdue = any(item.created_at <= clock.now() - wait for item in waiting)
    items = [item for item in waiting if overdue and item.created_at <= clock.now() - wait * 5 // 6]
    if not items and not roots:
        return False, bool(waiting or ended)
    sessions, current = trees.with_ancestors(item.session_id for item in items), site.current()
    results = []
    for rule in Rule.objects.filter(kind="notify"):
        all_of = [notices.waiting(item, sessions, rule.with_commands) for item in items]
        all_of += [notices.finished(root) for root in roots]
        lines = [f"{notice.text}\n{notices.absolute(current, notice.path)}" for notice in all_of[:LINES]]
        more = [f"and {len(all_of) - LINES} more"] if len(all_of) > LINES else []
        results.append(post(rule, notices.heading(len(items), len(roots)), "\n\n".join(lines + more)))
    with writing() as batch:
        # If no service took it, a request is tried again. News of a finished tree is not worth repeating.
        if any(results) or not results:
            InboxItem.objects.filter(id__in=[item.id for item in items]).update(notified=True)
        for root in batch.adopt(Session.objects.filter(id__in=[root.id for root in roots], finished_at__gt=0)):
            root.finished_at, root.finish_told = 0, batch.revision
            batch.save(root)
            batch.topics.add("items")
    return bool(results), True
