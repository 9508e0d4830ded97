"""Draw NetworkX graphs as pictures.

Graphviz only lays a picture out. Its own renderers differ between platforms and depend on the
system's fonts, so matplotlib draws the picture, with bundled fonts that cover the IPA.
"""
