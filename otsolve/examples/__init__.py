"""Example files that ship with the package."""
