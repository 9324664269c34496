"""Statistical alarms and fix verdicts."""
