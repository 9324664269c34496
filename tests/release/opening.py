"""Checks, in a process of its own, that the site in HARMTRACE_DATA holds what a JSON file says.

It runs only the jobs that mend and read, so the site's fictional webhook is never called.
"""

import hashlib
import json
import re
import sys
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

import django

# Pages may move between releases. These addresses may not: docs/api.md.
STABLE = re.compile(r"/api/v1/|/(healthz|readyz|metrics|report/|receipt/)($|\?)")


def mend():
    from core.jobs import mending, queue, runner
    from core.models import Job
    from incidents.reports import backlog

    while job := Job.objects.filter(kind__startswith=mending.PREFIX).order_by("pk").first():
        queue.kinds[job.kind].handler(job.key)
        job.delete()
    runner.drain(["grouping"])
    assert not backlog.unread(), list(runner.troubled().values_list("error"))


def check_rows(stored):
    from django.apps import apps

    from incidents.models import Attachment, Report

    for label, count in stored["counts"].items():
        assert apps.get_model(label)._base_manager.count() >= count, label
    texts = {str(pk): text for pk, text in Report.objects.values_list("pk", "text")}
    assert texts == stored["texts"], texts
    files = {
        a.name: hashlib.sha256(a.path.read_bytes()).hexdigest() for a in Attachment.objects.all()
    }
    assert files == stored["uploads"] != {}, files


def check_pages(stored):
    from django.test import Client
    from django.urls import is_valid_path

    for pk, receipt in stored["receipts"].items():
        answer = Client().get("/api/v1/receipt/", headers={"Authorization": f"Receipt {receipt}"})
        assert (answer.json()["id"], answer.json()["text"]) == (int(pk), stored["texts"][pk])
    receipt = next(iter(stored["receipts"].values()))
    clients = {
        "public": Client(),
        "key": Client(headers={"Authorization": f"Bearer {stored['api_key']}"}),
        "reporter": Client(headers={"Authorization": f"Receipt {receipt}"}),
    }
    clients["reporter"].post("/receipt/", {"receipt": receipt})
    faults = []
    for role, url, words in stored["pages"]:
        if role not in clients:
            login = {"login": stored["accounts"][role], "password": stored["password"]}
            clients[role] = Client()
            clients[role].post("/accounts/login/", login)
        if not (STABLE.match(url) or is_valid_path(urlsplit(url).path)):
            continue
        response = clients[role].get(url)
        body = response.getvalue().decode(errors="replace")
        if response.status_code != 200 or not all(word in body for word in words):
            faults.append((role, url, response.status_code, words))
    assert not faults, faults


def check_it_goes_on(stored):
    from core.log import guards, tree, verify
    from core.models import Event
    from supplychain.registry.selectors import deployment_named
    from tests import build

    newest = Event.objects.latest("pk").pk
    assert build.report(deployment_named("helper")).pk > max(map(int, stored["texts"]))
    assert Event.objects.latest("pk").pk > newest
    tree.seal()
    assert not guards.unguarded()
    assert tree.exported_checkpoint() == tree.latest_checkpoint().note
    verify.verify()


def main():
    django.setup()
    from django.test.utils import setup_test_environment

    from core import clock

    setup_test_environment()
    stored = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    with clock.at(datetime.fromisoformat(stored["stored_at"])):  # its audit grant has ended since
        mend()
        check_rows(stored)
        check_pages(stored)
    check_it_goes_on(stored)
    print(f"Opened {len(stored['pages'])} pages.")


if __name__ == "__main__":
    main()
