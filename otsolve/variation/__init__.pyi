from .grammars import probabilities as probabilities
