"""Magri's online model of the acquisition of phonotactics."""
