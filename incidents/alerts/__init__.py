"""Mail and webhooks that tell trust teams of their incidents."""
