"""The names that routing makes public, and routings that the operator should check."""
