"""Reading a report's words: masking, gravity, kind of harm, titles and summaries."""
