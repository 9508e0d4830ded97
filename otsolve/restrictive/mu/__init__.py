"""The engines that minimise μ_PT and the specific count.

F stands for a faithfulness constraint and M for a markedness constraint. A ranking is built by
*placing* constraints from the top, and a constraint is *free* once no unsatisfied ERC marks it L.
Placing a free M at once is never worse, so a solution is an order of the Fs, and its μ_PT is the
sum over the Fs of the Ms still unplaced. *Stage* k is the point at which k Fs have been placed.

:mod:`presolve` shrinks the problem. Then :mod:`a_star`, :mod:`beam` or :mod:`cpsat_engine` improves
an :mod:`order_search` until its best order is proved optimal.
"""
