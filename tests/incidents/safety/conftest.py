import pytest
from django.db import transaction

from incidents.assessment import listing
from incidents.models import SafetyEntry
from tests import build


def read(report, urgency=0.9, at=("text", 0, 7), flags=("self_harm",)):
    """Store a reading as the built-in model would, and give the report's present entry."""
    reason = listing.Reason(SafetyEntry.Source.ENCODER, urgency, flags, at)
    with transaction.atomic():
        listing.take_readings({report.pk: [reason]})
    return listing.present(report)


@pytest.fixture
def listed(deployment):
    """Files a report that is found urgent, and gives its entry."""

    def file(text=None, urgency=0.9, at=("text", 0, 7), where=deployment, **fields):
        return read(build.report(where, text, **fields), urgency, at)

    return file
