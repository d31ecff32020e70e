"""Choosing a wave for each object, with no knowledge of manifests or policies.

`problem` states what is asked, `ladder` tells whether a set of waves can hold it, `cheapest` finds the
fewest moves within such a set, and `solver` picks the set.
"""

from wavegate.fix.numbering.problem import Edge, Gap, ImpossibleError, Item, Limits, Problem
from wavegate.fix.numbering.solver import solve

__all__ = ["Edge", "Gap", "ImpossibleError", "Item", "Limits", "Problem", "solve"]
