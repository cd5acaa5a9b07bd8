"""Servers of sessions, behind one interface. Nothing here knows of the database."""

from functools import lru_cache
from typing import cast

from inbox.sources.agent import Agent
from inbox.sources.client import Client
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
from inbox.sources.opencode1.source import OpenCode1
from inbox.sources.opencode2.source import OpenCode2

__all__ = [
    "AGENT",
    "Choices",
    "Client",
    "Decision",
    "Gone",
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


@lru_cache(64)
def client(url: str, password: str) -> Client:
    return Client(url, password)


@lru_cache(64)
def connect(url: str, password: str, version: str) -> Source:
    return (OpenCode1 if version.startswith("1.") else OpenCode2)(client(url, password))


def probe(url: str, password: str) -> str:
    """The version of the OpenCode at this address. Each version answers the other's routes with a web page."""
    failure: SourceError = Rejected(f"What answers at {url} is not OpenCode; check the address and port.")
    for path in ("/api/info", "/global/health"):
        try:
            answer = client(url, password).call("GET", path, timeout=3)
        except SourceError as error:
            if isinstance(error, TryAgain) or not error.status:
                raise
            if error.status >= 500:
                failure = error
        else:
            if isinstance(answer, dict) and isinstance(answer.get("version"), str):
                return answer["version"]
    raise failure
