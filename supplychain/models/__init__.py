from supplychain.models import duties, standards  # noqa: F401
from supplychain.models.registry import (
    AIModel,
    Deployment,
    Lineage,
    Link,
    LinkNote,
    ModelUse,
    Modification,
    Party,
    Release,
    Sector,
)

__all__ = [
    "AIModel",
    "Deployment",
    "Lineage",
    "Link",
    "LinkNote",
    "ModelUse",
    "Modification",
    "Party",
    "Release",
    "Sector",
]
