from supplychain.models import duties, standards  # noqa: F401
from supplychain.models.registry import AIModel, Deployment, Lineage, ModelUse, Release, Sector

__all__ = ["AIModel", "Deployment", "Lineage", "ModelUse", "Release", "Sector"]
