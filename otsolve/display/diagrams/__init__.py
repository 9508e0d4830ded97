"""Graphs as files: Graphviz lays a picture out, and matplotlib draws it with its own fonts."""
