"""Taking reports in, from the form, the API and imported tables."""
