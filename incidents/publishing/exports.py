"""Published incidents as CSV."""

from collections.abc import Iterator

from django.db.models import QuerySet

from core.files.tables import csv_lines
from incidents.models import Incident

PUBLISHED_COLUMNS = (
    "deployment",
    "id",
    "deployer",
    "title",
    "summary",
    "state",
    "reports",
    "published_at",
    "answer",
    "answered_by",
    "answered_at",
    "answer_verified",
)


def published_csv(incidents: QuerySet[Incident]) -> Iterator[str]:
    rows = (
        [
            incident.deployment.slug,
            incident.pk,
            incident.deployment.deployer,
            public.title,
            public.summary,
            incident.state,
            incident.voice_count,
            public.published_at.date(),
            public.answer,
            public.answered_by,
            public.answered_at and public.answered_at.date(),
            "yes" if public.answer else "",
        ]
        for incident in incidents.iterator(1000)
        if (public := incident.publication)
    )
    return csv_lines(PUBLISHED_COLUMNS, rows)
