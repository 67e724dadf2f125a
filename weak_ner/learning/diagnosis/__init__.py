"""What is probably wrong with a corpus or a model, and what to do about it."""
