"""The forms of this app, by who fills them in."""
