"""Every change to reports, incidents and fixes. Each commits with its event and its jobs."""
