"""Sites in groups of `WIDTH`, as the float32 kernels take them."""

import numpy as np

from selshift.likelihood.lane_functions import WIDTH


class LaneOrder:
    """Groups sites of like `keys`, since a kernel does for every lane what one of them needs."""

    def __init__(self, keys: np.ndarray) -> None:
        order = np.argsort(keys, kind="stable")
        self.num_sites, self.num_groups = len(keys), -(-len(keys) // WIDTH)
        self._padded = order[np.minimum(np.arange(self.num_groups * WIDTH), len(keys) - 1)]
        self._groups, self._lanes = np.divmod(np.argsort(order), WIDTH)

    def pack(self, values: np.ndarray, dtype: type = np.float32) -> np.ndarray:
        """From (site, …) to (group, …, lane)."""
        grouped = values[self._padded].reshape(self.num_groups, WIDTH, *values.shape[1:])
        return np.ascontiguousarray(grouped.transpose(0, *range(2, grouped.ndim), 1), dtype)

    def unpack(self, values: np.ndarray) -> np.ndarray:
        return values[self._groups, ..., self._lanes]
