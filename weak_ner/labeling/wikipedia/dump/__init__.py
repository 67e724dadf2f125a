"""Getting a dump, and reading it into articles and an index of titles, categories and links."""
