"""One module per medium, each defining ``lay_out(blocks)``."""
