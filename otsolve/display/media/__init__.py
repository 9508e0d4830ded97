"""Output formats. Each module defines ``lay_out(blocks)``, which returns the blocks as text."""
