"""Which studies go which way: for genes, and for sets."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd
from scipy import sparse, special

from pydes.enrichment.gene_test import CLEAR_Z
from pydes.stats.events import Event

_MANY_DRIVERS = 1 / 3  # their mean state


def pattern_texts(up: np.ndarray, down: np.ndarray, studies: Sequence[str]) -> list[str]:
    """One text a row of two boolean matrices, such as "up: A, B; down: C"."""
    bits = np.ascontiguousarray(np.packbits(np.hstack([up, down]), axis=1))
    kinds, distinct = pd.factorize(bits.view(f"V{bits.shape[1]}").ravel().astype(object))
    examples = np.empty(len(distinct), int)
    examples[kinds] = np.arange(len(kinds))
    texts = np.empty(len(distinct), object)
    for kind, sides in enumerate(zip(up[examples].tolist(), down[examples].tolist(), strict=True)):
        ups, downs = (", ".join(compress(studies, chosen)) for chosen in sides)
        texts[kind] = "; ".join(filter(None, [ups and f"up: {ups}", downs and f"down: {downs}"]))
    return texts[kinds].tolist()


def set_means(membership: sparse.csr_array, values: np.ndarray) -> np.ndarray:
    """Sets x studies: the mean over the genes that each study measured."""
    counts, totals = np.hsplit(membership @ np.hstack([~np.isnan(values), np.nan_to_num(values)]), 2)
    return totals / np.where(counts > 0, counts, np.nan)


def set_directions(membership: sparse.csr_array, z: np.ndarray) -> np.ndarray:
    """The share of each set's genes that go up, less the share that go down. An unsure gene counts less."""
    return set_means(membership, special.erf(z / np.sqrt(2)))


def shared_directions(
    membership: sparse.csr_array, drivers: sparse.csr_array, states: np.ndarray, called: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sets x studies: where a set goes up, and where down.

    Its drivers go that way, or the set as a whole is `called` there with that sign. And in one such study,
    more genes go that way than coin tosses would, since of genes moved at random, half are drivers.
    """
    clear = np.nan_to_num(states)
    n_genes, net, squares = np.hsplit(membership @ np.hstack([states == states, clear, clear**2]), 3)
    spread = squares - net**2 / np.maximum(n_genes, 1)
    leaning, of_drivers = net / np.sqrt(np.maximum(spread, 1e-30)), set_means(drivers, states)

    def going(sign: int) -> np.ndarray:
        studies = ((sign * called > 0) | (sign * of_drivers > _MANY_DRIVERS)) & (sign * leaning > 0)
        return studies & np.any(studies & (sign * leaning > CLEAR_Z), axis=1, keepdims=True)

    return going(1), going(-1)


def shows_event(up: np.ndarray, down: np.ndarray, event: Event) -> np.ndarray:
    """Whether each row's pattern is one that the event allows."""
    if event.is_discordant:
        return np.minimum(up.sum(axis=1), down.sum(axis=1)) >= event.min_each
    one_way = up.any(axis=1) != down.any(axis=1)
    return one_way & np.any(event.sides(up, down), axis=(0, 2))
