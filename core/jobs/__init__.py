"""The job table: `queue` records what is owed, and `runner` does it."""

# Work of one queue never waits for work of another: a slow language model holds up no report.
QUEUES = ("default", "grouping", "settling", "outbound", "summaries")
