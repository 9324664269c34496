"""The public registry of organisations, deployments and releases."""
