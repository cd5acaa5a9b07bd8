import shutil
from collections.abc import Callable, Iterator
from typing import Any

import httpx2
from django.conf import settings
from django.core.management import CommandError
from django.db import DatabaseError, connection

from inbox import sources
from inbox.lib import addresses
from inbox.lib.summaries import counted
from inbox.management.base import SiteCommand, prepare
from inbox.management.data_folder import brief
from inbox.models import Server
from inbox.notifications import addresses as notification_addresses
from inbox.queries import site
from inbox.store import health
from inbox.talk import tool_credentials, tool_plugins

# Whether each check passed, and the sentence to print.
Findings = Iterator[tuple[bool, str]]
LOW_MEGABYTES = 100


class Command(SiteCommand):
    help = "Checks each part, and says how to fix what is wrong."

    def handle(self, *args: Any, **options: Any) -> None:
        prepare()
        faults = 0
        for check in (storage, redis, serving, servers, notifications):
            for passed, sentence in findings(check):
                faults += not passed
                self.stdout.write(f"{'ok   ' if passed else 'FAULT'} {sentence}")
        if faults:
            raise CommandError(f"{counted(faults, 'fault')} to fix.")


def findings(check: Callable[[], Findings]) -> Findings:
    try:
        yield from check()
    except health.OUTAGES as error:
        yield False, f"The database failed ({brief(error)})."
    except DatabaseError:
        yield False, health.DAMAGED


def storage() -> Findings:
    free = shutil.disk_usage(settings.DATA).free // 2**20
    advice = "" if free > LOW_MEGABYTES else " Free some space; `sessionsite prune` slows its growth."
    yield not advice, f"The data folder {settings.DATA} has {free:,} MB free.{advice}"
    if settings.TEAM:
        yield True, "PostgreSQL answers, and is up to date."
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA quick_check")
        sound = cursor.fetchone() == ("ok",)
    yield sound, "The database is sound." if sound else health.DAMAGED


def redis() -> Findings:
    if settings.REDIS_URL:
        from redis import Redis, RedisError

        try:
            yield bool(Redis.from_url(settings.REDIS_URL, socket_timeout=3).ping()), "Redis answers."
        except (RedisError, ValueError):
            yield False, "Redis does not answer; check that it runs, and SESSIONSITE_REDIS_URL."


def serving() -> Findings:
    local = site.current().local_url
    if not local:
        yield False, "No site has been served yet; run `sessionsite`."
    for url in filter(None, (local, settings.PUBLIC_URL)):
        try:
            problems = httpx2.get(f"{url}/healthz", trust_env=False).json()["problems"]
        except (httpx2.HTTPError, ValueError, LookupError, TypeError):
            advice = "run `sessionsite`" if url == local else "check the proxy, its certificate, and SESSIONSITE_URL"
            yield False, f"The site does not answer at {url}; {advice}."
        else:
            yield not problems, " ".join([f"The site answers at {url}.", *problems])


def servers() -> Findings:
    followed = site.servers()
    if not followed and not Server.objects.filter(kind__in=sources.POSTING_KINDS).exists():
        yield False, " ".join(dict.fromkeys(kind.missing_advice for kind in sources.FOLLOWED_KINDS))
    for server in followed:
        try:
            identity = server.probe()
            program = f"{sources.BY_KEY[identity.kind].source_class.name} {identity.version}".strip()
            verb = "is read from" if addresses.is_folder(server.url) else "answers at"
            yield True, f"{program} {verb} {server.place}."
        except sources.SourceError as error:
            yield False, str(error)
        if isinstance(server.program, sources.FollowedKind) and server.program.connector:
            advice = f"is not connected; `sessionsite connect {server.program.flag.name}` lets you answer it here."
            yield True, f"{server.name} {'is connected.' if server.is_connected else advice}"
        if site.current().tools == "on" and server.takes_tools:
            yield from agent_tools(server)


def agent_tools(server: Server) -> Findings:
    plugin = server.program.tools_plugin
    if not tool_credentials.address(server):
        yield False, f"{server.name} cannot reach the agent tools; set SESSIONSITE_URL to an address that it can."
    elif plugin and addresses.is_local(server.url):
        in_place = bool(tool_plugins.secrets_to_keep(plugin, [server]))
        advice = "is in place." if in_place else "is missing or out of date; run `sessionsite tools on`."
        yield in_place, f"The tools plugin for {server.name} {advice}"


def notifications() -> Findings:
    for address in notification_addresses.listed():
        if address.failed_at:
            yield False, f"The last notification to “{address.name}” failed; send a test from the Settings page."
