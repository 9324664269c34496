"""The pages of this app, by who opens them."""
