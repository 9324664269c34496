"""The invented corpus, and the code that fine-tunes the encoder on it."""
