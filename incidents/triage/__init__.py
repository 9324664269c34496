"""A trust team's work: its queue, its decisions on incidents, and its talk with reporters."""
