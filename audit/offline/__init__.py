"""What an outsider runs on their own machine. No Django and no database here."""
