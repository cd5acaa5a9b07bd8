"""Asking a server about many directories or sessions at once, where one that fails must not hide the rest."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from inbox.sources.interface import Rejected, SourceError, Unreachable

T = TypeVar("T")

_pool = ThreadPoolExecutor(8, "snapshot")


@dataclass
class Gathered(Generic[T]):
    """Both are keyed by the thing that was asked about. Nothing is known of a thing in `failures`."""

    answers: dict[Any, list[T]] = field(default_factory=dict)
    failures: dict[Any, SourceError] = field(default_factory=dict)

    @property
    def found(self) -> list[T]:
        return [found for answer in self.answers.values() for found in answer]

    def all_or_raise(self) -> list[T]:
        if self.failures:
            raise next(iter(self.failures.values()))
        return self.found


def gather(fetch: Callable[[Any], Iterable[T]], things: Iterable[Any]) -> Gathered[T]:
    calls = {thing: _pool.submit(lambda thing: list(fetch(thing)), thing) for thing in things}
    gathered: Gathered[T] = Gathered()
    for thing, call in calls.items():
        try:
            gathered.answers[thing] = call.result()
        except Rejected:
            # The server's own answer: the thing is gone, or is a directory that cannot be loaded and so runs nothing.
            gathered.answers[thing] = []
        except Unreachable:
            for waiting in calls.values():
                waiting.cancel()
            raise
        except SourceError as error:
            gathered.failures[thing] = error
    return gathered
