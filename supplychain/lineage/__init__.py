"""AI models, what they derive from, and who has asserted or disputed each link."""
