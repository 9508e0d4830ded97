"""One module per suite, each defining ``run(settings)``."""
