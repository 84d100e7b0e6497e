"""Read-only arrays for immutable objects."""

import numpy as np
from numpy.typing import ArrayLike, DTypeLike


def frozen(values: ArrayLike, dtype: DTypeLike | None = None) -> np.ndarray:
    """A read-only, contiguous array. It is a view if it can be, so give up `values`."""
    array = np.ascontiguousarray(values, dtype).view()
    array.flags.writeable = False
    return array
