"""The engines behind :func:`~otsolve.restrictive.optima.least_mu`.

Placing a free M at once is never worse, so a solution is an order of the Fs, each of which costs
the number of Ms still unplaced.
"""
