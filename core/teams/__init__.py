"""Joining and running an organisation in the browser."""
