"""The reductions that show restrictive ranking NP-hard."""
