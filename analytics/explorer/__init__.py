"""The researcher's explorer."""
