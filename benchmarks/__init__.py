"""Speed and memory, measured beside other programs. Run ``python -m benchmarks --help``."""
