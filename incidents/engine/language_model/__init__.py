"""What is asked of a language model, and what is accepted as its answer."""
