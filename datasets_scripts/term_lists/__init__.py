"""Word lists, code tables, coded examples and aliases."""
