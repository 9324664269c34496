"""Reading the tables and documents that people upload, and writing CSV."""
