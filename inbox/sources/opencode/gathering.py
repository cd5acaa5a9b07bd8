"""Asking a server about many directories or sessions at once, where one that fails must not hide the rest."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from inbox.sources.interface import Gone, Rejected, SourceError, Unreachable

T = TypeVar("T")

_pool = ThreadPoolExecutor(8, "snapshot")


@dataclass
class Gathered(Generic[T]):
    """Each field is keyed by the directory or session asked about. Nothing may be concluded from a failure."""

    answers: dict[Any, list[T]] = field(default_factory=dict)
    failures: dict[Any, SourceError] = field(default_factory=dict)
    # These exist, but the server refused the call. Their answers are empty.
    refusals: dict[Any, SourceError] = field(default_factory=dict)

    @property
    def found(self) -> list[T]:
        return [found for answer in self.answers.values() for found in answer]

    def merged(self, other: "Gathered[T]") -> "Gathered[T]":
        """Joins two results for the same keys. A key may then have both a failure and part of an answer."""
        keys = self.answers | other.answers
        answers = {key: self.answers.get(key, []) + other.answers.get(key, []) for key in keys}
        return Gathered(answers, self.failures | other.failures, self.refusals | other.refusals)

    def all_or_raise(self) -> list[T]:
        if self.failures:
            raise next(iter(self.failures.values()))
        return self.found


def gather(fetch: Callable[[Any], Iterable[T]], keys: Iterable[Any]) -> Gathered[T]:
    calls = {key: _pool.submit(lambda key: list(fetch(key)), key) for key in keys}
    gathered: Gathered[T] = Gathered()
    for key, call in calls.items():
        try:
            gathered.answers[key] = call.result()
        except Gone:
            gathered.answers[key] = []
        except Rejected as error:
            gathered.answers[key] = []
            gathered.refusals[key] = error
        except Unreachable:
            for waiting in calls.values():
                waiting.cancel()
            raise
        except SourceError as error:
            gathered.failures[key] = error
    return gathered
