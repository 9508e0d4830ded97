"""The search for problems with many faithfulness constraints."""
