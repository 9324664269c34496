"""Public scorecards."""
