"""What people can do to the registry in the browser."""
