"""The one place where values become what a browser can read. One NaN would disconnect it."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np


def to_wire(value: Any) -> Any:
    """Arrays become bytes: Uint8 if they hold bytes, else Float32."""
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        with np.errstate(over="ignore"):
            return (value if value.dtype == np.uint8 else value.astype("<f4")).tobytes()
    if isinstance(value, list | tuple):
        return [to_wire(item) for item in value]
    if isinstance(value, Mapping):
        return {key: to_wire(item) for key, item in value.items()}
    return value
