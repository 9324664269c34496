"""A report that the reader fails on holds up no other, and its words reach no log."""

import pytest
from django.utils import timezone

from core.jobs import runner
from incidents.engine.encoding import runtime
from incidents.models import Embedding, ReportAssessment
from incidents.reports import backlog
from tests import build


@pytest.mark.parametrize("is_masked", [False, True], ids=["masking", "assessing"])
def test_the_others_are_read_and_it_follows_later(deployment, monkeypatch, is_masked):
    texts = "It forgot my birthday.", f"It wrote poisonword {is_masked}.", "It charged me twice."
    first, bad, last = (build.report(deployment, text, is_masked=is_masked) for text in texts)
    run = runtime.Model.run

    def faulty(model, texts):
        if any("poisonword" in text for text in texts):
            raise ValueError(f"Cannot read {texts}")
        return run(model, texts)

    with monkeypatch.context() as patch:
        patch.setattr(runtime.Model, "run", faulty)
        runner.drain(["grouping"])
    [error] = set(runner.troubled().values_list("error", flat=True))
    assert f"({bad.pk}, 'ValueError')" in error and "poisonword" not in error
    for table in ReportAssessment, Embedding:
        assert {row.report for row in table.objects.all()} == {first, last}

    runner.troubled().update(run_after=timezone.now())
    build.group()
    assert not backlog.unread()
    assert build.fresh(bad).incident
