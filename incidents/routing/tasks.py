"""The jobs that tie reports to products and releases."""

from core.jobs.queue import job
from core.organisations.upgrade_repairs import mend_aliases
from incidents.reports.events import REPORT_ERASED
from incidents.routing import attribution, upgrade_repairs


@job("mend_routing")
def mend_routing(key: str) -> None:
    mend_aliases()
    upgrade_repairs.mend_routings()


@job("replace_erased_names", on=[REPORT_ERASED])
def replace_erased_names(key: str) -> None:
    upgrade_repairs.replace_erased_names()


@job("attribute", on=attribution.CAUSES, key=lambda event: event.data.get("deployment", ""))
def attribute(deployment: str) -> None:
    """Tie a deployment's reports to releases again; with no key, all that name unlisted models."""
    for pk in [int(deployment)] if deployment else attribution.with_unlisted_models():
        attribution.attribute_again(pk)


@job("mend_attribution")
def mend_attribution(key: str) -> None:
    attribution.mend()
