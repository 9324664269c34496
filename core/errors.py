"""How a service says no. Pages, the API and commands each show these in their own way."""

from django.core.exceptions import PermissionDenied


class Refused(Exception):
    """The request breaks a rule. The message is written for the person who made it."""

    status = 400
    retry_after: int | None = None  # seconds

    def __init__(self, message: object, *, field: str | None = None) -> None:
        super().__init__(str(message))
        self.field = field


class Conflict(Refused):
    """The request does not fit the record's present state."""

    status = 409


class TooLarge(Refused):
    status = 413


class TooMany(Refused):
    status = 429

    def __init__(self, message: object, *, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unavailable(Refused):
    """Nothing is wrong with the request, and it may be sent again."""

    status = 503
    retry_after = 30


class NoSpace(Unavailable):
    status = 507


class Forbidden(PermissionDenied):
    """The actor can see the record, but may not change it."""
