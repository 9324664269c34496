"""The lock that changes within one deployment take."""

from supplychain.models import Deployment


def lock(deployment_id: int) -> None:
    """Serialise changes within one deployment. It does not hold up new reports."""
    Deployment.objects.select_for_update(no_key=True).only("pk").get(pk=deployment_id)
