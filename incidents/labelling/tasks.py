"""The job that judges a product's reports again when its examples change."""

from core.jobs.queue import job
from core.models import Event
from incidents.models import OwnTheme
from incidents.reports.events import QUOTE_BLANKED


def _product_of_blanked_theme(event: Event) -> int:
    blanked = event.entries.filter(model=OwnTheme._meta.label_lower).values("record_id")
    return OwnTheme.objects.filter(pk__in=blanked).values_list("deployment", flat=True).first() or 0


@job("learn", queue="settling", on=[QUOTE_BLANKED], key=_product_of_blanked_theme)
def learn(deployment: str) -> None:
    from incidents.labelling import learning

    learning.learn(int(deployment))
