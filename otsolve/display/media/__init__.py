"""Output formats. Each module defines ``lay_out(blocks)``, which gives text or a file's bytes."""
