"""Asks a server how much context its sessions' models can hold, where its events do not say."""

from contextlib import suppress

from cachetools import TTLCache

from inbox import clock, sources
from inbox.models import Server, Session
from inbox.projection import usage
from inbox.queries import site, unloaded
from inbox.store.batch import writing

# How long an answer is used, before a change to the server's settings is noticed.
KEPT_SECONDS = 60


class LimitFinder:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._revision = 0
        self._by_directory: TTLCache[str, dict[str, int]] = TTLCache(1000, KEPT_SECONDS)
        # Stands in for a directory that may not be asked about.
        self._by_model: dict[str, int] = {}

    def fill_in(self) -> None:
        """Gives a limit to each recent session that has changed since the last call, and lacks one."""
        revision = site.current().revision
        week_ago = clock.now() - unloaded.WEEK
        lacking = Session.objects.filter(
            updated_at__gt=week_ago,
            revision__gt=self._revision,
            context_tokens__gt=0,
            context_limit=None,
            deleted=False,
        )
        sessions = list(lacking.filter(server=self._server).values_list("id", "directory", "model"))
        limits = {directory: self._ask(directory) for directory in {directory for _, directory, _ in sessions}}
        found = {
            id: (model, limit)
            for id, directory, model in sessions
            if (limit := (limits[directory] or self._by_model).get(model))
        }
        if found:
            with writing() as batch:
                batch.load_sessions(found)
                for session in filter(None, map(batch.session, found)):
                    usage.context_limit_found(batch, session, *found[session.id])
        self._revision = revision

    def _ask(self, directory: str) -> dict[str, int]:
        limits = self._by_directory.get(directory, {})
        if directory and not limits:
            with suppress(sources.Rejected):
                limits = self._server.require(sources.ContextLimits).context_limits(directory)
        if limits and directory not in self._by_directory:
            self._by_directory[directory] = limits
            self._by_model |= limits
        return limits
