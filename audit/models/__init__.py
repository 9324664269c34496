from audit.models.findings import Finding
from audit.models.grants import Grant, Scope

__all__ = ["Finding", "Grant", "Scope"]
