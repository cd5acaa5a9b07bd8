"""Servers of sessions, behind one interface. Nothing here knows of the database."""

from functools import lru_cache
from typing import NamedTuple, cast

from inbox.sources.ids import message_id
from inbox.sources.interface import (
    Choices,
    Decision,
    Gone,
    Ref,
    Rejected,
    SavedRule,
    Snapshot,
    Source,
    SourceError,
    TryAgain,
    Unreachable,
)
from inbox.sources.opencode.client import DEFAULT_USERNAME, Client
from inbox.sources.opencode.v1.source import OpenCode1
from inbox.sources.opencode.v2.source import OpenCode2
from inbox.sources.push.source import Agent

__all__ = [
    "AGENT",
    "DEFAULT_USERNAME",
    "Choices",
    "Client",
    "Decision",
    "Gone",
    "Identity",
    "Ref",
    "Rejected",
    "SavedRule",
    "Snapshot",
    "Source",
    "SourceError",
    "TryAgain",
    "Unreachable",
    "connect",
    "message_id",
    "probe",
]

AGENT = cast(Source, Agent())
# Each kind answers the other's route with a web page. The version cannot tell them apart: a build may be 0.0.0-dev.
IDENTIFYING_ROUTES = {"opencode2": "/api/info", "opencode1": "/global/health"}


class Identity(NamedTuple):
    kind: str
    version: str


@lru_cache(64)
def client(url: str, password: str, username: str) -> Client:
    return Client(url, password, username)


@lru_cache(64)
def connect(url: str, password: str, username: str, kind: str) -> Source:
    return (OpenCode1 if kind == "opencode1" else OpenCode2)(client(url, password, username))


def probe(url: str, password: str, username: str = DEFAULT_USERNAME) -> Identity:
    """What answers at this address."""
    failure: SourceError = Rejected(f"What answers at {url} is not OpenCode; check the address and port.")
    for kind, path in IDENTIFYING_ROUTES.items():
        try:
            answer = client(url, password, username).call("GET", path, timeout=3)
        except SourceError as error:
            if isinstance(error, TryAgain) or not error.status:
                raise
            # These may hide an OpenCode that is starting, in trouble, or down behind its proxy.
            if error.status in (500, 502, 503, 504):
                failure = error
        else:
            if isinstance(answer, dict) and isinstance(answer.get("version"), str):
                return Identity(kind, answer["version"])
    raise failure
