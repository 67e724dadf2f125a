"""From wikitext to sentences of tokens."""
