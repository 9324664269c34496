"""The events of referrals and providers' fixes."""

from core.log.kinds import Data, EventKind, Mail, Wording
from incidents.models.referrals import Cause
from supplychain.models import AIModel


def _naming_models(sentence: str) -> Wording:
    """Wording in which {model}, {fixed} and {cause} are names, where the data has ids and codes."""

    def fill(data: Data) -> str:
        keys = data.keys() & {"model", "fixed"}
        names = {key: AIModel.objects.filter(pk=data[key]).first() or "a model" for key in keys}
        cause = Cause(data["cause"]).label.lower() if "cause" in data else ""
        return sentence.format(**data | names | {"cause": cause})

    return fill


REFERRAL_ANSWERED = EventKind(
    "referral.answered",
    _naming_models("The provider of {model} {answer} the referral. Cause: {cause}."),
    mail=Mail("incident"),
    webhook=True,
)
REFERRAL_EXPORTED = EventKind(
    "referral.exported",
    _naming_models("Exported the referral about {model} as a document for its provider."),
)
REFERRAL_FIXED = EventKind(
    "referral.fixed",
    _naming_models("The provider of {model} named its fix, in {fixed}."),
    mail=Mail("incident"),
)
REFERRAL_MADE = EventKind(
    "referral.made",
    _naming_models("Referred it to the provider of {model}, to answer by {due_on}."),
    mail=Mail("incident"),
    webhook=True,
)
REFERRAL_OVERDUE = EventKind(
    "referral.overdue",
    _naming_models("The provider of {model} did not answer in time."),
    webhook=True,
)
REFERRAL_RULED = EventKind(
    "referral.ruled",
    _naming_models("Ruled on the referral about {model}. Cause: {cause}."),
    mail=Mail("incident"),
    webhook=True,
)
REFERRAL_WITHDRAWN = EventKind(
    "referral.withdrawn", _naming_models("Withdrew the referral about {model}.")
)

UPSTREAM_FIX_ANNOUNCED = EventKind("upstream_fix.announced")
UPSTREAM_FIX_AWAITED = EventKind(
    "upstream_fix.awaited",
    _naming_models("The provider's fix is to land once a release on {fixed} is live."),
)
UPSTREAM_FIX_FOLLOWED = EventKind("upstream_fix.followed")
UPSTREAM_FIX_TOLD = EventKind("upstream_fix.told")
