"""Telling a database or disk that cannot do as asked from a bug, and saying so to the client."""

import errno
import logging
import sqlite3

from django.db import DataError, InterfaceError, OperationalError
from django.utils.translation import gettext as _

from core.errors import NoSpace, Refused, Unavailable

logger = logging.getLogger(__name__)

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SQLITE_AWAY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_POSTGRES_FULL, _POSTGRES_QUERY_TOO_LARGE = "53100", "54"


def refusal_for(error: BaseException) -> Refused | None:
    """What the client is told of this error. None for a bug, which must stay a 500."""
    if isinstance(error, Refused):
        return error
    if isinstance(error, DataError) and "NUL" in str(error):  # PostgreSQL cannot even look one up
        return Refused(_("This holds a character that is not text."))
    kind = _kind(error)
    if kind is None:
        return None
    # Its message could quote a query's values.
    cause = type(error.__cause__ or error).__name__
    if kind is NoSpace:
        logger.error("A request was refused because a disk is full (%s).", cause)
        return NoSpace(
            _("This site has no room to store that just now. Try again later, or without files.")
        )
    logger.error("A request was refused because the database did not answer (%s).", cause)
    return Unavailable(_("This site cannot reach its records just now. Try again in a minute."))


def _kind(error: BaseException) -> type[Unavailable] | None:
    if isinstance(error, OSError):
        return NoSpace if error.errno in _FULL else None
    if not isinstance(error, OperationalError | InterfaceError):
        return None
    if code := getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF:
        if code == sqlite3.SQLITE_FULL:
            return NoSpace
        return Unavailable if code in _SQLITE_AWAY else None
    state = getattr(error.__cause__, "sqlstate", None) or ""
    if state.startswith(_POSTGRES_QUERY_TOO_LARGE):
        return None
    return NoSpace if state == _POSTGRES_FULL else Unavailable
