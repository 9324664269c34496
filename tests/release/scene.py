"""What a stored site holds: the world of the routes' tests, and some more."""

import json
import shutil
import zipfile
from pathlib import Path

from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import transaction
from django.test.utils import setup_test_environment

from analytics.researchers import services as researchers
from analytics.scorecards import services as scorecards
from core import clock
from core.actors import COMMAND, reporter
from core.jobs import runner
from core.log import tree
from core.organisations import merging
from harmtrace.backups import archive
from incidents.fixes import verdicts
from incidents.models import Attachment, Report
from incidents.reports.erased import Cause
from incidents.retention import services as retention
from incidents.triage import dialogue, regrouping
from incidents.triage import services as triage
from supplychain.duties import services as duties
from supplychain.lineage import services as lineage
from tests import build
from tests.harmtrace.test_who_sees_what import SECRETS, TABLE, World

PASSING = ("core_job", "core_unsealed", "core_ratecount", "django_session", "auth_permission")


def store(stem):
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
    with zipfile.ZipFile(backup) as packed:  # pages must not lean on files that no backup takes
        kept = {settings.DATA_DIR / name for name in packed.namelist()}
    for path in set(settings.DATA_DIR.glob("*/*")) - kept:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    content["pages"] = list(pages(world))
    Path(f"{stem}.json").write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n")
    empty = [label for label, count in counts.items() if not count]
    print(f"Wrote {backup}, of {backup.stat().st_size // 1024} KB. Tables with no row: {empty}")


def add_the_rest(world):
    """Rows that no route needs."""
    deployment, team = world.deployment, world.people["deployer"]
    odd = build.report(deployment, "Céleri, 中文, 🙂, a tab\t, a \\N and a\nsecond line.")
    dismissed = build.incident(odd)
    triage.dismiss(actor=team, incident=dismissed, reason="intended")
    dialogue.contest_decision(actor=reporter(odd.pk), reason="It was not intended.")
    dialogue.record_remedy(actor=team, report=odd, kind="correction", description="Corrected.")
    regrouping.link_report(actor=team, report=odd, incident=world.published)
    regrouping.pass_over(actor=team, incident=dismissed, report_ids=[world.shared.pk])
    mended = build.incident(build.report(deployment, "It quoted the wrong price."))
    verdicts.corroborate(actor=COMMAND, incident=mended, fix=build.fix(mended), kind="retest")
    erased, held = build.report(deployment), build.report(deployment)
    retention.erase_each(Report.objects.filter(pk=erased.pk).all, Cause.MISTAKE, COMMAND)
    retention.place_hold(actor=COMMAND, report=held, reason="A fictional lawsuit.")
    with transaction.atomic():
        retention.defer_erasure(reporter(held.pk), held)
    researchers.make_key(actor=world.people["researcher"])
    scorecards.reply(actor=team, organisation=world.organisation, text="Noted.", written_by="Acme")
    merging.keep_apart(actor=COMMAND, organisation=world.organisation, other=world.rival.deployer)
    duties.overrule(actor=COMMAND, deployment=world.rival, tier=3, reason="It gives advice.")
    lineage.confirm_link(actor=world.people["provider"], link=world.model.parent_links.first())
    TOTP.activate(world.people["viewer"].user, generate_totp_secret())
    runner.drain(["grouping"])


def pages(world):
    """Each page once, as the first role that may open it, with the planted words that it shows."""
    roles = ("public", "reporter", "key", "deployer", "researcher", "auditor", "operator")
    clients = {role: world.client(role) for role in roles}
    for route in TABLE:
        if role := next((role for role in roles if role in (route.methods.get("get") or ())), None):
            url = world.url(route)
            response = clients[role].get(url)
            body = response.getvalue().decode(errors="replace")
            if response.status_code == 200:
                yield [role, url, [word for word in SECRETS if word in body]]
