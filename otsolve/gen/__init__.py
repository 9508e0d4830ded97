"""Systems: Gen and the constraints as patterns, and the contenders of any input."""
