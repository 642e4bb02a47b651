"""Turns a public `rng` argument into a seed that can be recorded and reused."""

import numpy as np

from pydes.errors import require_count

Rng = int | np.random.Generator | None


def as_seed(rng: Rng) -> int:
    """A number is its own seed. A generator gives one, and None a fresh one."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**31))
    require_count("rng", rng, minimum=0)
    return int(rng)
