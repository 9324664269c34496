"""People, organisations and their API keys."""
