"""The `harmtrace` command."""

import os
import sys
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

# An outsider runs these with no site, so they load no Django and make no data folder.
OFFLINE = {"verify_bundle": "audit.offline.verify", "witness": "audit.offline.witness"}


def main() -> None:
    if module := OFFLINE.get("".join(sys.argv[1:2])):
        sys.exit(import_module(module).main(sys.argv[2:]))
    if sys.argv[1:2] == ["createsuperuser"]:  # Django's own would not log the new account
        sys.exit("To add an operator, run: harmtrace add_user you@example.org --operator")
    _manage()
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print("", "[without a site]", *(f"    {name}" for name in OFFLINE), sep="\n")


def _manage() -> None:
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    from harmtrace import environment

    os.environ["DJANGO_SETTINGS_MODULE"] = "harmtrace.settings"
    # `serve` and a command may both encode. Threads that spin while idle would starve the other.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        with ExitStack() as cleanup:
            if sys.argv[1:2] == ["demo"]:  # its accounts must never reach a real site
                _enter(environment.data_folder() / "demo")
            elif sys.argv[1:2] == ["evaluate_grouping"]:  # nor its rows a log that cannot forget
                _enter(Path(cleanup.enter_context(TemporaryDirectory())))
            import_module("harmtrace.settings")  # so that a bad setting is named in one line
            execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _enter(folder: Path) -> None:
    """Give the command an embedded site of its own, marked as no real one."""
    from harmtrace import environment

    environment.site_secret(folder)
    (folder / environment.DEMO_MARK).touch()
    os.environ["HARMTRACE_DATA"] = str(folder)
    for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
        os.environ.pop(name, None)
