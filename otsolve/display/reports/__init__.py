"""The web page of ``report``. Its template, style and scripts are in ``page/``."""
