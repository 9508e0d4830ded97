"""What every layer shares and that is no linguistics: errors, messages, bit sets and JSON."""
