"""ERC sets as CNF formulas and as CP-SAT models."""
