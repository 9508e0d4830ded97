"""Settings for the documentation site: ``sphinx-build docs site``."""

from importlib import metadata

project = "otsolve"
release = metadata.version("otsolve")
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc"]
html_theme = "furo"
html_show_copyright = False
default_role = "literal"

myst_heading_anchors = 3
autodoc_default_options = {"members": True, "imported-members": True, "show-inheritance": True}
autodoc_member_order = "bysource"
autodoc_typehints = "none"
numpydoc_show_class_members = False
