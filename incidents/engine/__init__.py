"""Numerical and text code behind grouping. Nothing here imports Django."""

import os

# These libraries report to their makers unless told otherwise before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
