import pytest

from incidents.engine.encoding.models import READER
from incidents.models import ReportAssessment
from incidents.themes import THEMES
from tests import build


@pytest.fixture
def read(deployment):
    """Makes a report, as if the encoder had given it these themes."""

    def make(*themes, to=deployment, **fields):
        report = build.report(to, **fields)
        kind = THEMES[themes[0]].kind if themes else "none"
        ReportAssessment.objects.create(
            report=report,
            reader=READER,
            kind=kind,
            theme=themes[0] if themes else "",
            themes=list(themes),
            problem_at=["text", 0, 0],
            encoder_kind=kind,
            encoder_themes=list(themes),
        )
        return report

    return make
