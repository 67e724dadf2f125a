"""Finding and typing the names in an article, linked or not."""
