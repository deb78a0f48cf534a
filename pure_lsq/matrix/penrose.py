"""What defines the pseudoinverse."""

from __future__ import annotations

from .matrix import Matrix


def penrose_conditions(A: Matrix, X: Matrix) -> list[tuple[str, Matrix, Matrix]]:
    """The four equations that make X the pseudoinverse of A, each with its two sides."""
    AX, XA = A @ X, X @ A
    return [
        ("AA⁺A = A", AX @ A, A),
        ("A⁺AA⁺ = A⁺", XA @ X, X),
        ("(AA⁺)ᵀ = AA⁺", AX.T, AX),
        ("(A⁺A)ᵀ = A⁺A", XA.T, XA),
    ]
