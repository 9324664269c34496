"""Every read of reports and incidents. Each takes the viewer, and leaves out what is not theirs."""
