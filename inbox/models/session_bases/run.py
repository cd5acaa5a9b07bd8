from typing import NamedTuple

from django.db import models


class OtherRun(NamedTuple):
    """The latest report on a session from a server that lists it but does not own it."""

    stamp: int
    running: bool


class RunFields(models.Model):
    """Whether the session is running, and what holds it up."""

    class Run(models.TextChoices):
        """What a session's source reports."""

        WORKING = "working"
        RETRYING = "retrying"
        IDLE = "idle"
        FAILED = "failed"
        STOPPED = "stopped"

    class State(models.TextChoices):
        """What a person sees: a `Run`, unless the session waits for a person or its server is out of reach."""

        WORKING = "working"
        WAITING = "waiting"
        RETRYING = "retrying"
        IDLE = "idle"
        FAILED = "failed"
        STOPPED = "stopped"
        UNKNOWN = "unknown"

    run = models.TextField(choices=Run, default=Run.IDLE.value)
    # Why it failed, stopped or is retrying.
    detail = models.TextField(default="")
    # When we received `run`, by `clock.stamp`. An event with an older stamp does not replace it.
    run_stamp = models.BigIntegerField(default=0)
    started_at = models.BigIntegerField(default=0)
    ended_at = models.BigIntegerField(default=0)
    retry_at = models.BigIntegerField(default=0)
    unreachable_since = models.BigIntegerField(default=0)
    # An `OtherRun` by server id, kept while the session runs.
    other_runs = models.JSONField(default=dict)
    # Why it cannot be written to or stopped just now, and the stamp of that news. Null if its source never says.
    obstacle = models.TextField(null=True)  # noqa: DJ001
    obstacle_stamp = models.BigIntegerField(null=True)
    # How many of its permission requests and questions wait for a person.
    requests = models.IntegerField(default=0)
    # How many of its asks, messages and spawns wait for a person's review.
    reviews = models.IntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def running(self) -> bool:
        return self.run in RUNNING

    @property
    def state(self) -> str:
        if self.unreachable_since and (self.running or self.requests):
            return self.State.UNKNOWN
        # A session that has ended its turn is not held up by a review.
        return self.State.WAITING if self.requests or (self.reviews and self.running) else self.run

    @property
    def other_runs_by_server(self) -> dict[int, OtherRun]:
        return {int(server_id): OtherRun(*stored) for server_id, stored in self.other_runs.items()}


# Plain values, so that the tuple can be written into SQL.
RUNNING = (RunFields.Run.WORKING.value, RunFields.Run.RETRYING.value)
