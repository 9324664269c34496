"""Changing the registry."""

from supplychain.services.ai_models import add_model, ensure_model
from supplychain.services.corrections import (
    amend_release,
    rename_model,
    withdraw_model,
    withdraw_release,
)
from supplychain.services.deployments import add_deployment, describe_deployment, lock
from supplychain.services.links import confirm_link, dispute_link, remove_link
from supplychain.services.model_changes import change_models
from supplychain.services.releases import correct_release, describe_use, record_release

__all__ = [
    "add_deployment",
    "add_model",
    "amend_release",
    "change_models",
    "confirm_link",
    "correct_release",
    "describe_deployment",
    "describe_use",
    "dispute_link",
    "ensure_model",
    "lock",
    "record_release",
    "remove_link",
    "rename_model",
    "withdraw_model",
    "withdraw_release",
]
