"""Praat's text files: their values, their markup, and the objects that hold OT data."""

from otsolve.formats.praat.praat_files import BINARY_SIGNATURE, is_praat, parse_praat

__all__ = ["BINARY_SIGNATURE", "is_praat", "parse_praat"]
