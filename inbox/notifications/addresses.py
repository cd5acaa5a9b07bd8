"""The places that notifications go to."""

from itertools import chain, count

from inbox import clock, limits
from inbox.lib.characters import spell_out_hidden
from inbox.models import NotificationAddress
from inbox.notifications import delivery, notices, services
from inbox.notifications.services import Draft, Outcome
from inbox.queries import site
from inbox.refusals import NotFound, NotTaken, Refusal
from inbox.store.batch import writing


def listed() -> list[NotificationAddress]:
    return list(NotificationAddress.objects.order_by("id"))


def add(url: str, name: str, with_commands: bool, by: str) -> None:
    """Adding a URL that is there already changes its name and whether it gets commands."""
    url = url.strip()
    name = spell_out_hidden(" ".join(name.split()))
    service = services.service_for(url)
    if service is None:
        raise Refusal("That is not an Apprise URL; write it like ntfy://my-topic or slack://token/channel.")
    if len(name) > limits.ADDRESS_NAME:
        raise Refusal(f"A name holds at most {limits.ADDRESS_NAME} characters.")
    with writing() as batch:
        taken = set(NotificationAddress.objects.exclude(url=url).values_list("name", flat=True))
        if name in taken:
            raise Refusal(f"Another address is named “{name}”; choose a different name.")
        address = NotificationAddress.objects.filter(url=url).first()
        if address is None:
            address = NotificationAddress(url=url, service=str(service.service_name), created_by=by)
        address.name = name or address.name or unused_name(address.service, taken)
        address.with_commands = with_commands
        address.save()
        batch.topics.add("site")


def unused_name(service: str, taken: set[str]) -> str:
    """No part of the URL will do as a name: for some services even the host or the topic is the secret."""
    names = chain([service], (f"{service} {number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def remove(id: int) -> None:
    with writing():
        NotificationAddress.objects.filter(id=id).delete()


def send_test(id: int) -> None:
    address = NotificationAddress.objects.filter(id=id).first()
    if address is None:
        raise NotFound("That address has been removed.")
    body = f"Notifications to “{address.name}” reach you.\n{notices.absolute(site.current(), '')}"
    outcome = services.send(address.url, [Draft("Sessionsite test", body)])
    with writing() as batch:
        delivery.record_outcome(address, outcome)
        if outcome is Outcome.ACCEPTED:
            # The service works again, so the notifications that it refused need not wait for their next try.
            address.notifications.filter(failures__gt=0).exclude(due_at=None).update(due_at=clock.now())
            batch.topics.add("site")
    if outcome is Outcome.NO_ANSWER:
        raise NotTaken("The service did not answer in time. The test may still arrive.")
    if outcome is Outcome.REFUSED:
        raise NotTaken("The service did not take it; check the URL, and that this machine can reach it.")
