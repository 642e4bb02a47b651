"""Each gene's evidence for the event, with no mixture behind it, so that noise cannot have shaped it."""

import numpy as np
from scipy import special

from pydes.compiled import kernel
from pydes.enrichment.events import Event
from pydes.enrichment.kernel import BLOCK
from pydes.enrichment.parameters import UP

# A z-score this near zero may well be noise, and is taken as such when the event is removed.
_SHRINKAGE = 1.0


def block_evidence(blocks: np.ndarray, event: Event) -> np.ndarray:
    """The squared distance from a gene's z-scores to the nearest effects that do not show the event.

    For discordance that is the likelihood-ratio statistic of Gail and Simon (1985).
    """
    if event.is_discordant:
        return _opposition(blocks, int(event.min_each)).ravel()
    weakest = (np.fmin.reduce(sign * blocks, axis=1) for sign in _signs(event))
    return np.sum([np.fmax(z, 0).ravel() ** 2 for z in weakest], axis=0)


def without_event(z: np.ndarray, event: Event) -> np.ndarray:
    """Effects like those of `z`, in which no gene shows the event."""
    effects = np.sign(z) * np.maximum(np.abs(z) - _SHRINKAGE, 0)
    if not event.is_discordant:
        unanimous = np.any([~(sign * z <= 0).any(axis=1) for sign in _signs(event)], axis=0)
        weakest = np.abs(z) == np.nanmin(np.abs(z), axis=1, keepdims=True)
        return np.where(weakest & unanimous[:, None], 0.0, effects)
    kept = event.min_each - 1
    ups, downs = (_strongest_first(side) for side in (z, -z))
    up_is_weaker = (ups[:, kept:] ** 2).sum(axis=1) < (downs[:, kept:] ** 2).sum(axis=1)
    toward_weaker = np.where(up_is_weaker[:, None], z, -z)
    strongest_removed = np.where(up_is_weaker, ups[:, kept], downs[:, kept])[:, None]
    return np.where((toward_weaker > 0) & (toward_weaker <= strongest_removed), 0.0, effects)


def gene_pvalues(z: np.ndarray, event: Event) -> np.ndarray:
    """A p-value for "this gene does not show the event" that holds under any dependence between studies."""
    if not event.is_discordant:
        return special.ndtr(-np.max([np.nanmin(sign * z, axis=1) for sign in _signs(event)], axis=0))
    last = event.min_each - 1
    weaker = np.minimum(_strongest_first(z)[:, last], _strongest_first(-z)[:, last])
    return np.minimum(((~np.isnan(z)).sum(axis=1) - event.min_each) * special.ndtr(-weaker), 1.0)


def _signs(event: Event) -> list[int]:
    return [1 if state == UP else -1 for state in event.unanimous_states]


def _strongest_first(z: np.ndarray) -> np.ndarray:
    return -np.sort(-np.fmax(z, 0), axis=1)


@kernel
def _opposition(z: np.ndarray, min_each: int) -> np.ndarray:
    """The lesser of Σz₊² and Σz₋², each without its ``min_each - 1`` largest terms."""
    evidence = np.empty((len(z), BLOCK))
    sums, largest, term = np.empty((2, BLOCK)), np.empty((min_each - 1, BLOCK)), np.empty(BLOCK)
    for block in range(len(z)):
        sums.fill(0.0)
        for side in range(2):
            largest.fill(0.0)
            for study in range(z.shape[1]):
                for gene in range(BLOCK):
                    value = (1 - 2 * side) * z[block, study, gene]
                    term[gene] = value * value if value > 0 else 0.0
                for rank in range(min_each - 1):
                    for gene in range(BLOCK):
                        held = largest[rank, gene]
                        largest[rank, gene], term[gene] = max(held, term[gene]), min(held, term[gene])
                for gene in range(BLOCK):
                    sums[side, gene] += term[gene]
        for gene in range(BLOCK):
            evidence[block, gene] = min(sums[0, gene], sums[1, gene])
    return evidence
