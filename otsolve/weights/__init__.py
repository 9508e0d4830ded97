"""Weighted constraints: Harmonic Grammar, MaxEnt and Stochastic OT, solved and fitted."""
