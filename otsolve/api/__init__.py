"""One module for each command: it loads the data, calls an engine and returns a result."""
