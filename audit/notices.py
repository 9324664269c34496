"""Mail about audits, to auditors and to those whom they audit."""

from collections.abc import Iterable

from audit.models import Finding, Grant
from core.models import Organisation, User
from core.organisations import notices

KIND = "audit"
_NEWS = {
    "given": "An audit grant was given",
    "revoked": "An audit grant was revoked",
    "found": "An auditor has written a finding on your organisation",
    "replied": "An organisation has replied to your finding",
    "withdrawn": "A finding was withdrawn",
}


def tell(
    news: str,
    record: Grant | Finding,
    people: Iterable[User] = (),
    organisations: Iterable[Organisation] = (),
) -> None:
    members = User.objects.filter(
        is_active=True,
        memberships__organisation__in=list(organisations),
        memberships__role__in=("owner", "triager"),
    )
    context = {"news": _NEWS[news], "path": record.get_absolute_url()}
    notices.send({*people, *members}, KIND, context)
