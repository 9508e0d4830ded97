"""Typologies and their implicational universals."""
