"""What outsiders are given to check the loop: audit grants and the public log."""
