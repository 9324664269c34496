"""Reading audit grants."""

from collections.abc import Iterable

from audit.models import Grant
from core import clock
from core.models import User


def granted_deployments(user: User) -> Iterable[int]:
    current = Grant.objects.filter(auditor=user, until__gte=clock.today())
    return current.values_list("deployment_id", flat=True)
