"""The settings with which a site that faces the public refuses to start."""

from collections.abc import Iterator
from ipaddress import ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks

from core.errors import Refused

TEST_KEY_MARK = "test-key-"
SHORTEST_KEY, SHORTEST_TOKEN = 50, 20
LINK_LOCAL = ip_network("169.254.0.0/16")  # where clouds hand out a machine's credentials


def require(host: str = "127.0.0.1") -> None:
    """Refuse, naming every fault, unless both `host` and the site's address are loopback."""
    if _is_loopback(host) and _is_loopback(urlsplit(settings.SITE_URL).hostname):
        return
    if found := list(faults()):
        heading = "This site faces the public, and these settings are unsafe:"
        raise Refused("\n- ".join([heading, *found]))


def check(**kwargs: Any) -> list[checks.CheckMessage]:
    """The same faults, for `check --deploy`."""
    return [checks.Error(fault, id="harmtrace.E001") for fault in faults()]


def faults() -> Iterator[str]:
    if not settings.SITE_URL.startswith("https://"):
        yield "HARMTRACE_URL: give the https:// address, or reports would travel unencrypted."
    if not settings.PROXIES:
        yield (
            "HARMTRACE_PROXIES: count the proxies in front, of which one does TLS. "
            "With 0, all clients would share one rate limit."
        )
    yield from _data_folder()
    yield from _mail()
    database = settings.DATABASES["default"]
    if not _is_near(database.get("HOST")) and "sslmode" not in database.get("OPTIONS", {}):
        yield "DATABASE_URL: its host is remote. Add ?sslmode=verify-full, or another sslmode."
    model = urlsplit(settings.LLM_URL)
    if model.scheme != "https" and not _is_near(model.hostname):
        yield "HARMTRACE_LLM_URL: its host is remote, and gets reports. Use https://."
    if 0 < len(settings.METRICS_TOKEN) < SHORTEST_TOKEN:
        yield f"HARMTRACE_METRICS_TOKEN: use {SHORTEST_TOKEN} random characters or more."
    if any(network.overlaps(LINK_LOCAL) for network in settings.WEBHOOK_ALLOW):
        yield f"HARMTRACE_WEBHOOK_ALLOW: it opens {LINK_LOCAL} to every deployer. Narrow it."


def _data_folder() -> Iterator[str]:
    key = settings.DATA_DIR / "keys" / "site.key"
    if settings.IS_DEMO:
        yield "HARMTRACE_DATA: this is the demo's folder. Start from a new one."
    if len(settings.SECRET_KEY) < SHORTEST_KEY or settings.SECRET_KEY.startswith(TEST_KEY_MARK):
        yield f"HARMTRACE_DATA: {key} is a test key, or too short. Start from a new folder."
    if settings.DATA_DIR.stat().st_mode & 0o007:
        yield f"HARMTRACE_DATA: every user can enter it. Run `chmod 700 {settings.DATA_DIR}`."


def _mail() -> Iterator[str]:
    if not settings.EMAIL_BACKEND.endswith(".smtp.EmailBackend"):
        yield "EMAIL_URL: name a mail server, or no account or reporter would get mail."
    elif not (settings.EMAIL_USE_TLS or settings.EMAIL_USE_SSL or _is_near(settings.EMAIL_HOST)):
        yield "EMAIL_URL: its host is remote, and mail holds private links. Use smtp+tls://."
    if settings.DEFAULT_FROM_EMAIL.endswith("@localhost"):
        yield "HARMTRACE_MAIL_FROM: give a sender at your own domain."


def _is_loopback(host: str | None) -> bool:
    try:
        return ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def _is_near(host: str | None) -> bool:
    """A socket, a private address, or a name that only a private network resolves."""
    host = host or ""
    try:
        return ip_address(host).is_private
    except ValueError:
        return "." not in host or host.startswith("/") or host.endswith((".local", ".internal"))
