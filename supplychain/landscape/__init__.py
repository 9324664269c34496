"""The registry as a whole: which sectors rest on which base models."""
