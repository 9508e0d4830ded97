from .catalogue import example_path as example_path
