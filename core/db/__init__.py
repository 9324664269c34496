"""What the ORM lacks for SQLite and PostgreSQL."""
