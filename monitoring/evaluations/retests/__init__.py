"""Retests: running the cases of an incident again, on releases before and after its fix."""
