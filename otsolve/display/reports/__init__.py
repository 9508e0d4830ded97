"""The whole analysis on one web page."""
