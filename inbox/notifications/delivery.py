"""Queues and sends notifications. Each address has its own rows, so a failure at one affects no other."""

from collections.abc import Iterator

from django.conf import settings
from django.db.models import Exists, Min, OuterRef, Q, QuerySet
from django.urls import reverse

from inbox import clock, limits
from inbox.items import State
from inbox.lib.summaries import line
from inbox.models import InboxItem, Notification, NotificationAddress, Session
from inbox.notifications import notices, services
from inbox.notifications.notices import Notice
from inbox.notifications.services import Draft, Outcome
from inbox.queries import site, trees
from inbox.store.batch import writing

# A tree is quiet for a moment between a child's end and its parent's waking.
FINISHED_AFTER = 3 * clock.SECOND
FIRST_RETRY = 10 * clock.SECOND
NOTICES_PER_MESSAGE = 10
# The lengths to try, in turn, for a service that accepts no more than an SMS.
SHORTENED_LENGTHS = (160, 80, 40)


def waiting_items() -> QuerySet[InboxItem]:
    return InboxItem.objects.filter(state=State.PENDING, awaits_answer=False, decision={})


def unsent_notifications() -> QuerySet[Notification]:
    """Leaves out, for now, one whose item is being decided. It is sent if the decision fails."""
    item_waits = Exists(waiting_items().filter(id=OuterRef("item_id")))
    return Notification.objects.exclude(due_at=None).filter(item_waits | Q(tree__active=False, tree__deleted=False))


def schedule() -> tuple[list[int], int | None]:
    """Updates the queue. Returns the addresses that have a notification due, and the next time to check."""
    delete_outdated()
    queue_waiting_items()
    times = queue_ended_trees()
    due = []
    for address_id, due_at in unsent_notifications().values_list("address").annotate(Min("due_at")):
        times.append(due_at)
        if due_at <= clock.now():
            due.append(address_id)
    return due, min(times, default=None)


def delete_outdated() -> None:
    item_settled = Q(item__isnull=False) & ~Q(item__state=State.PENDING)
    tree_outdated = Q(tree__isnull=False) & (Q(due_at=None) | Q(tree__active=True) | Q(tree__deleted=True))
    outdated = Notification.objects.filter(item_settled | tree_outdated)
    if outdated.exists():
        with writing():
            outdated.delete()


def queue_waiting_items() -> None:
    for address_id in NotificationAddress.objects.values_list("id", flat=True):
        queued = Notification.objects.filter(address=address_id, item=OuterRef("id"))
        new_items = list(waiting_items().exclude(Exists(queued)).values_list("id", "created_at"))
        if not new_items:
            continue
        wait = settings.NOTIFY_SECONDS * clock.SECOND
        with writing():
            if NotificationAddress.objects.filter(id=address_id).exists():
                Notification.objects.bulk_create(
                    Notification(address_id=address_id, item_id=id, due_at=min(created_at, clock.now()) + wait)
                    for id, created_at in new_items
                )


def queue_ended_trees() -> list[int]:
    """Announces, to browsers too, each tree that has stayed idle long enough. Returns when the others are due."""
    ended = Session.objects.filter(finished_at__gt=0)
    quiet = ended.filter(finished_at__lte=clock.now() - FINISHED_AFTER)
    if quiet.exists():
        with writing() as batch:
            roots = batch.adopt(quiet)
            for root in roots:
                root.finished_at = 0
                root.finish_announced = batch.revision
                batch.save(root)
            batch.topics.add("items")
            Notification.objects.filter(tree__in=roots).delete()
            Notification.objects.bulk_create(
                Notification(address=address, tree=root, due_at=clock.now())
                for address in NotificationAddress.objects.all()
                for root in roots
            )
    return [finished_at + FINISHED_AFTER for finished_at in ended.values_list("finished_at", flat=True)]


def send_due(address_id: int) -> None:
    """Sends one message for all that is due at this address."""
    now = clock.now()
    # Include notifications that are nearly due, or a burst would be split in two, and those that failed before.
    soon = now + settings.NOTIFY_SECONDS * clock.SECOND // 6
    due = unsent_notifications().filter(Q(due_at__lte=soon) | Q(failures__gt=0), address=address_id)
    notifications = list(due.select_related("address", "item", "tree").order_by("item__created_at", "id"))
    if not notifications:
        return
    address = notifications[0].address
    items = [each.item for each in notifications if each.item]
    roots = [each.tree for each in notifications if each.tree]
    outcome = services.send(address.url, list(drafts(items, roots, address.with_commands)))
    for notification in notifications:
        if outcome is not Outcome.REFUSED:
            notification.due_at = None
        elif notification.due_at is not None and notification.due_at <= soon:
            postpone(notification)
    with writing():
        Notification.objects.bulk_update(notifications, ["due_at", "failures"], batch_size=100)
        record_outcome(address, outcome)


def postpone(notification: Notification) -> None:
    """Retries are limited: if one of a URL's recipients fails, each retry reaches the other recipients again."""
    pause = FIRST_RETRY * 2**notification.failures
    notification.failures += 1
    notification.due_at = clock.now() + pause if notification.failures < limits.NOTIFICATION_TRIES else None


def record_outcome(address: NotificationAddress, outcome: Outcome) -> None:
    failed_at = 0 if outcome is Outcome.ACCEPTED else clock.now()
    NotificationAddress.objects.filter(id=address.id).update(failed_at=failed_at)


def drafts(items: list[InboxItem], roots: list[Session], with_commands: bool) -> Iterator[Draft]:
    """Versions of one message, longest first. The title always counts everything, and a link is never cut."""
    current_site = site.current()
    sessions = trees.with_ancestors(item.session_id for item in items[:NOTICES_PER_MESSAGE])
    named = [notices.waiting(item, sessions, with_commands) for item in items[:NOTICES_PER_MESSAGE]]
    named += [notices.finished(root) for root in roots[: NOTICES_PER_MESSAGE - len(named)]]
    title = notices.heading(len(items), len(roots))
    total = len(items) + len(roots)
    page_of_all = reverse("inbox" if items else "overview")

    def with_link(text: str, path: str) -> str:
        return f"{text}\n{notices.absolute(current_site, path)}"

    def listing(shown: list[Notice]) -> str:
        paragraphs = [with_link(notice.text, notice.path) for notice in shown]
        if total > len(shown):
            paragraphs.append(with_link(f"and {total - len(shown)} more", page_of_all))
        return "\n\n".join(paragraphs)

    for count in range(len(named), 0, -1):
        yield Draft(title, listing(named[:count]))
    path = named[0].path if total == 1 else page_of_all
    for length in SHORTENED_LENGTHS:
        yield Draft(title, with_link(line(named[0].text, length), path))
    yield Draft(title, notices.absolute(current_site, path))
