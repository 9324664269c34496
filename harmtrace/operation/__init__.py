"""What whoever runs the server watches: health, metrics, and jobs that fail."""
