"""The time to judge an answer, beside the exact check that one would write with sympy."""

import numpy
from sympy import QQ
from sympy.polys.matrices import DomainMatrix

from pure_lsq import verify, verify_factors, verify_pinv

from .timing import Case

rng = numpy.random.default_rng()


def rational(rows):
    entries = [[QQ(*x.as_integer_ratio()) for x in row] for row in rows]
    return DomainMatrix(entries, (len(rows), len(rows[0])), QQ)


def solved(m, n):
    A, b = rng.normal(size=(m, n)), rng.normal(size=m)
    return A.tolist(), b.tolist(), numpy.linalg.lstsq(A, b)[0].tolist()


def inverted(m, n):
    A = rng.normal(size=(m, n))
    return A.tolist(), numpy.linalg.pinv(A).tolist()


def factored(m, n):
    A = rng.normal(size=(m, n))
    return A.tolist(), *(factor.tolist() for factor in numpy.linalg.qr(A))


def is_small(difference):
    return [int(max(abs(x) for row in difference.to_list() for x in row) < QQ(1, 10**12))]


def normal_solution(A, right):
    """Fraction-free, which is sympy's quickest way."""
    M = rational(A)
    _, whole = (M.transpose() * M).hstack(right(M)).clear_denoms(convert=True)
    X, denominator = whole[:, : M.shape[1]].solve_den(whole[:, M.shape[1] :])
    return X.to_field() / QQ(denominator)


def check_solution(A, b, x):
    exact = normal_solution(A, lambda M: M.transpose() * rational([b]).transpose())
    return is_small(exact.transpose() - rational([x]))


def check_pinv(A, X):
    return is_small(normal_solution(A, lambda M: M.transpose()) - rational(X))


def check_qr(A, Q, R):
    Q = rational(Q)
    unit = DomainMatrix.eye(len(R), QQ).to_dense()
    return min(is_small(Q * rational(R) - rational(A)), is_small(Q.transpose() * Q - unit))


def cases():
    contests = [
        ("verify", solved, verify, check_solution),
        ("verify_pinv", inverted, verify_pinv, check_pinv),
        ("verify_factors, QR", factored, lambda *given: verify_factors("qr", *given), check_qr),
    ]
    for name, make, ours, peer in contests:
        for m, n in ((20, 6), (200, 60)):
            yield Case(
                f"{name} {m}×{n}",
                lambda make=make, m=m, n=n: make(m, n),
                lambda *given, ours=ours: [int(bool(ours(*given)))],
                "sympy",
                None if (name, m) == ("verify_pinv", 200) else peer,  # there it takes too long
            )
