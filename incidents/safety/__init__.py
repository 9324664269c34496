"""The safety list: the reports that a person should read now, whatever incident they are in."""
