"""Check claimed grammars, counts and bases against the data."""
