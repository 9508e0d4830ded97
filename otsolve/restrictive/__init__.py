"""The most restrictive ranking: least μ_PT, smallest language, and the heuristics."""
