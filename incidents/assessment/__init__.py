"""What is read from one report: its kind, themes, gravity and flags."""
