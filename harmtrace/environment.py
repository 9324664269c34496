"""Reading what the settings depend on: the data folder, the site's secret, and rates."""

import os
import re
import secrets
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

PACKAGE = Path(__file__).resolve().parent
IN_CHECKOUT = (PACKAGE.parent / "manage.py").exists()
DEMO_MARK = "DEMO"
MOVED_MARK = "MOVED"
STARTTLS_PORTS = (25, 587, 2525)


def data_folder() -> Path:
    if given := os.environ.get("HARMTRACE_DATA"):
        return Path(given).expanduser().resolve()
    return PACKAGE.parent / "data" if IN_CHECKOUT else Path.home() / ".local/share/harmtrace"


def site_secret(folder: Path) -> str:
    """The secret in the data folder, which is made, with the folder, on first use."""
    path = folder / "keys" / "site.key"
    try:
        if not path.exists():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(mode=0o700, exist_ok=True)
            draft = path.with_suffix(f".{secrets.token_hex(4)}")
            with open(draft, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(secrets.token_urlsafe(48))
                file.flush()
                os.fsync(file.fileno())
            with suppress(FileExistsError):  # of two processes starting at once, the first wins
                os.link(draft, path)
            draft.unlink()
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"HARMTRACE_DATA: cannot use {folder}: {error}") from None


def require_unmoved(folder: Path) -> None:
    """Refuse to use SQLite once the site has moved to PostgreSQL.

    Reports taken into the database that was left behind would never reach the real one.
    """
    if (folder / MOVED_MARK).exists():
        raise ImproperlyConfigured(f"The site in {folder} moved to PostgreSQL. Set DATABASE_URL.")


def _checked(name: str, default: object, pattern: str, advice: str) -> re.Match[str]:
    """A variable that fits the pattern, or its default if it is blank.

    django-environ's `int` and `list` fail on a blank, and their errors do not name the variable.
    """
    text = os.environ.get(name, "").strip() or str(default)
    if match := re.fullmatch(pattern, text, re.IGNORECASE):
        return match
    raise ImproperlyConfigured(f"{name} is “{re.sub('.*@', '…@', text)}”. Write {advice}.")


def number(name: str, default: int) -> int:
    return int(_checked(name, default, r"\d+", "a whole number")[0])


def choice(name: str, choices: list[str], default: str) -> str:
    return _checked(name, default, "|".join(choices), f"one of: {', '.join(choices)}")[0].lower()


def rate(name: str, default: str) -> tuple[int, str]:
    pattern = r"(\d+)\s*/\s*(second|minute|hour|day)"
    count, period = _checked(name, default, pattern, "N/second, minute, hour or day").groups()
    return int(count), period.lower()


def address(name: str, default: str) -> str:
    text = (os.environ.get(name, "").strip() or default).rstrip("/")
    with suppress(ValueError):
        parts = urlsplit(text)
        if parts.hostname and parts.port != 0 and re.fullmatch(r"https?://[^/?#@\s]+", text):
            return text
    shown = re.sub(".*@", "…@", text)
    raise ImproperlyConfigured(f"{name} is “{shown}”. Write https://host, with no path.")


def _unreadable(name: str, example: str) -> ImproperlyConfigured:
    """Build the error for a URL that cannot be parsed.

    It quotes nothing, since a mistyped address can have its password in any place.
    """
    return ImproperlyConfigured(
        f"{name} cannot be read. Write {example}, with any of / ? # @ [ ] in the password "
        "percent-encoded, such as %23 for #."
    )


def service_url(name: str, example: str) -> str:
    """An address that may hold a password, or nothing."""
    text = os.environ.get(name, "").strip()
    with suppress(ValueError):
        parts = urlsplit(text)
        is_cut = "@" in parts.path + parts.query + parts.fragment and not parts.password
        if not text or ("://" in text and parts.port != 0 and not is_cut):
            return text
    raise _unreadable(name, example)


def database() -> dict[str, Any]:
    url = os.environ["DATABASE_URL"]
    with suppress(ValueError, ImproperlyConfigured):
        if environ.Env.DB_SCHEMES.get(urlsplit(url).scheme, "").endswith("postgresql"):
            return dict(environ.Env.db_url_config(url, engine="core.db.postgres"))
    raise _unreadable("DATABASE_URL", "postgres://user:password@host/name")


def mail_server() -> dict[str, Any]:
    example = "smtp+tls://user:password@host:587"
    text = service_url("EMAIL_URL", example)
    url = urlsplit(text)
    if url.scheme not in environ.Env.EMAIL_SCHEMES or (
        url.scheme[:4] == "smtp" and not url.hostname
    ):
        raise _unreadable("EMAIL_URL", example)
    config = dict(environ.Env.email_url_config(text))
    # django-environ takes smtps for STARTTLS, on which a server that expects TLS at once hangs.
    if url.port == 465 or (url.scheme == "smtps" and url.port not in STARTTLS_PORTS):
        config |= {"EMAIL_USE_SSL": True, "EMAIL_USE_TLS": False}
    return config


def networks(name: str) -> list[IPv4Network | IPv6Network]:
    try:
        return [ip_network(item) for item in os.environ.get(name, "").replace(",", " ").split()]
    except ValueError as error:
        raise ImproperlyConfigured(f"{name}: {error}. Write `10.1.0.0/16, fd00::/8`.") from None


def links(name: str, default: str) -> list[tuple[str, str]]:
    """Labels and addresses, from `Label|https://…; Label|tel:…`."""
    pairs = [item.partition("|") for item in os.environ.get(name, default).split(";") if item]
    found = [(label.strip(), address.strip()) for label, _, address in pairs]
    if not all(address.startswith(("https://", "http://", "tel:")) for _, address in found):
        raise ImproperlyConfigured(f"{name}: write `Label|https://address; Label|tel:number`.")
    return found
