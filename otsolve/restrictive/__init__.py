"""Restrictive rankings: the exact optimum of each objective, and the heuristics BCD and LFCD."""
