"""The `harmtrace` command."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from harmtrace import environment


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "harmtrace.settings"
    # `serve` and a command may both encode. Threads that spin while idle would starve the other.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    try:
        if sys.argv[1:2] == ["demo"]:
            _enter_demo()
        from harmtrace import settings  # noqa: F401  # so that a bad setting is named in one line

        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _enter_demo() -> None:
    """Give the demo a site of its own, so that its accounts can never reach a real one."""
    folder = environment.data_folder() / "demo"
    environment.site_secret(folder)
    (folder / environment.DEMO_MARK).touch()
    os.environ["HARMTRACE_DATA"] = str(folder)
    for name in ("DATABASE_URL", "REDIS_URL", "EMAIL_URL"):
        os.environ.pop(name, None)
