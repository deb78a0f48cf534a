"""Optional libraries are imported here, at their first use."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from .errors import MissingExtraError


def require(library: str, extra: str, feature: str) -> Any:
    try:
        return import_module(library)
    except ImportError as error:
        raise MissingExtraError(
            f"{feature} needs {library}: run `pip install {library}`, "
            f'or `pip install ".[{extra}]"` in a clone of pure_lsq'
        ) from error
