"""The r-volumes of languages, as numbers and as formulas."""
