"""Stores a small fictional site of this release in `sites/`: python -m tests.release.store

The zip file is a backup, which is also laid out as a data folder. The JSON file beside it says
what the site holds, and gives its test passwords, receipts and API key.
"""

import json
import os
import secrets
import tempfile
from importlib.metadata import version
from pathlib import Path

import django

SITES = Path(__file__).with_name("sites")
PASSING = ("core_job", "core_unsealed", "core_ratecount", "django_session", "auth_permission")


def main():
    from harmtrace.safety import TEST_KEY_MARK

    for name in [name for name in os.environ if name.startswith("HARMTRACE_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder:
        key = Path(folder) / "keys/site.key"
        key.parent.mkdir()
        key.write_text(f"{TEST_KEY_MARK}public-and-for-no-real-site-{secrets.token_hex(16)}")
        os.environ.update(HARMTRACE_DATA=folder, DATABASE_URL="", REDIS_URL="", EMAIL_URL="")
        os.environ["DJANGO_SETTINGS_MODULE"] = "harmtrace.settings"
        django.setup()
        store(SITES / version("harmtrace"))


def store(stem):
    from django.apps import apps
    from django.core.management import call_command
    from django.test.utils import setup_test_environment

    from core import clock
    from core.log import tree
    from harmtrace.backups import archive
    from incidents.models import Attachment, Report
    from tests import build
    from tests.harmtrace.test_who_sees_what import World

    setup_test_environment()
    call_command("migrate", verbosity=0)
    deployment = build.deployment()
    world = World(deployment, build.member(deployment.deployer))
    add_the_rest(world)
    tree.seal()
    counts = {
        model._meta.label_lower: model._base_manager.count()
        for model in apps.get_models(include_auto_created=True)
        if model._meta.db_table not in PASSING and model._meta.app_label != "contenttypes"
    }
    content = {
        "note": "Everything here is fictional, and no key or password guards anything.",
        "stored_at": clock.now().isoformat(),
        "password": build.PASSWORD,
        "accounts": {role: actor.user.email for role, actor in world.people.items()},
        "api_key": world.secret,
        "receipts": {str(report.pk): report.receipt for report in (world.report, world.shared)},
        "counts": counts,
        "texts": {str(pk): text for pk, text in Report.objects.values_list("pk", "text")},
        "uploads": dict(Attachment.objects.values_list("name", "sha256")),
    }
    backup = Path(f"{stem}.zip")
    backup.unlink(missing_ok=True)
    archive.write(backup)
    backup.chmod(0o644)
    content["pages"] = list(pages(world))
    Path(f"{stem}.json").write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n")
    empty = [label for label, count in counts.items() if not count]
    print(f"Wrote {backup}, of {backup.stat().st_size // 1024} KB. Tables with no row: {empty}")


def add_the_rest(world):
    """Rows that no route needs."""
    from core.actors import COMMAND
    from core.jobs import runner
    from incidents.retention import services as retention
    from incidents.retention.erasing import Cause
    from tests import build

    build.report(world.deployment, "Céleri, 中文, 🙂, a tab\t, a \\N and a\nsecond line.")
    erased = build.report(world.deployment, "This one is erased.")
    retention.erase_each(type(erased).objects.filter(pk=erased.pk).all, Cause.MISTAKE, COMMAND)
    runner.drain(["grouping"])


def pages(world):
    """Each page once, as the first role that may open it, with the planted words that it shows."""
    from django.urls import reverse

    from tests.harmtrace.test_who_sees_what import SECRETS, TABLE

    roles = ("public", "reporter", "key", "deployer", "researcher", "auditor", "operator")
    clients = {role: world.client(role) for role in roles}
    for route in TABLE:
        if role := next((role for role in roles if role in (route.methods.get("get") or ())), None):
            url = reverse(route.name, args=route.resolve(world)) + route.query
            response = clients[role].get(url)
            body = response.getvalue().decode(errors="replace")
            if response.status_code == 200:
                yield [role, url, [word for word in SECRETS if word in body]]


if __name__ == "__main__":
    main()
