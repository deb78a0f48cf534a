"""The minimum-degree order, in which eliminating a sparse symmetric matrix fills in few zeros.

Draw a graph with a node for each unknown, and an edge for each entry that is not zero. Eliminating
an unknown joins all its neighbours to each other, at a cost of their number squared. So always
take the unknown with the fewest neighbours. In the end even that one is joined to most of those
that remain, and the rest of the matrix is dense.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from heapq import heapify, heappop, heappush

_FEW = 12  # unknowns, which are not worth ordering
_DENSE = 0.55  # the share of neighbours from which dot products beat sparse updates


def minimum_degree(pattern: Sequence[Collection[int]]) -> tuple[list[int], int]:
    """The unknowns in order, and how many come before the dense rest, which keeps its own order."""
    n = len(pattern)
    if n <= _FEW or min(map(len, pattern)) > _DENSE * n:
        return list(range(n)), 0
    graph = {k: set(row) - {k} for k, row in enumerate(pattern)}
    queue = [(len(neighbours), k) for k, neighbours in graph.items()]
    heapify(queue)
    order = []
    while len(graph) > _FEW and _is_sparse(queue[0][0], len(graph), n):
        degree, k = heappop(queue)
        if k in graph and degree == len(graph[k]):  # else the entry is out of date
            order.append(k)
            neighbours = graph.pop(k)
            for i in neighbours:
                graph[i] |= neighbours
                graph[i] -= {i, k}
                heappush(queue, (len(graph[i]), i))
    return order + list(graph), len(order)


def _is_sparse(degree: int, remaining: int, n: int) -> bool:
    """A rest that is tiny beside n is cheap either way, but slows each column of the inverse."""
    return degree <= _DENSE * remaining or (remaining**2 < n and degree < remaining - 1)
