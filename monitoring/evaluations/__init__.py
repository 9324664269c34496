"""The register of evaluations."""
