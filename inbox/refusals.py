"""Why we will not do something. The message is one plain sentence that the caller is shown as it is."""


class Refusal(Exception):
    status = 422

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class Unauthorized(Refusal):
    status = 401


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class TooLarge(Refusal):
    status = 413


class TooOften(Refusal):
    status = 429


class NotTaken(Refusal):
    """A session's server, or another service, did not accept what we sent."""

    status = 502


class Overloaded(TooOften):
    """This process has no room for another request now."""
