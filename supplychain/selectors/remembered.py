"""A deployment with its releases, as intake needs it, for the price of one plain query."""

from functools import lru_cache
from typing import Any

from django.db import connection
from django.db.models import prefetch_related_objects

from supplychain.models import Deployment
from supplychain.selectors.records import deployment_named

_STATE = """
SELECT d.salt, d.deployer_id, r.id, r.version, r.starts_on, r.ends_on
FROM supplychain_deployment d LEFT JOIN supplychain_release r ON r.deployment_id = d.id
WHERE d.slug = %s ORDER BY r.id
"""


def deployment_for_intake(slug: str) -> Deployment:
    """Threads share it, so it must not be changed. Only its deployer and releases are current."""
    with connection.cursor() as cursor:
        cursor.execute(_STATE, [slug.strip().lower()])
        return _read(slug, tuple(cursor.fetchall()))


@lru_cache(256)
def _read(slug: str, state: tuple[Any, ...]) -> Deployment:
    deployment = deployment_named(slug)
    prefetch_related_objects([deployment], "releases")
    return deployment
