"""Which entity type each page has, and so each link."""
