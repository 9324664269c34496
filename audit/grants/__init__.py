"""Who may audit what, until when and on which terms, and the trail of what they opened."""
