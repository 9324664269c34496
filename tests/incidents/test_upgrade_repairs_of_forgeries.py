"""No job that mends a stored site makes a forgery verify."""

import pytest

from core.jobs import mending, queue
from core.log import verify
from core.models import Job
from incidents.models import Evidence, Incident, Report
from tests import build

pytestmark = pytest.mark.tampers


def mend():
    for kind in queue.kinds.values():
        if kind.name.startswith(mending.PREFIX) and kind.name != "mend_pdf":
            kind.enqueue()
    while job := Job.objects.filter(kind__startswith=mending.PREFIX).order_by("pk").first():
        queue.kinds[job.kind].handler(job.key)
        job.delete()


def test_a_report_that_no_event_created_is_not_logged(deployment):
    Report.objects.create(deployment=deployment, channel="first_hand", text="Forged.")
    mend()
    assert "no event created it" in verify.first_fault()


@pytest.mark.parametrize(
    ("model", "aspect", "forged"),
    [(Incident, "state", "verified"), (Evidence, "recurrence", "yes")],
)
def test_a_forged_verdict_is_not_worked_out_again(deployment, model, aspect, forged):
    build.fix(build.incident(build.report(deployment)))
    model.objects.update(**{aspect: forged})
    mend()
    assert f"its {aspect} differs" in verify.first_fault()


def test_the_models_of_an_earlier_report_are_logged_though_they_stay(deployment, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delitem(Report.aspects, "trace")
        build.report(deployment)
    mend()
    count = verify.verify().events
    mend()
    assert verify.verify().events == count
    assert Report.objects.exclude(model_set=None).update(model_set=None)
    assert "its trace differs" in verify.first_fault()
