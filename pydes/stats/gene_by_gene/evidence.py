"""How much each gene speaks for the event, in a form that adds up over a set.

By Stein's lemma, z·g(z) − g'(z) has the mean μ·E g(z) when z is N(μ, 1). With a gate g that opens as z rises,
that is a study's evidence for "up": near z for a large z, near 0 for a negative one, and at most 0 on average
unless the gene truly goes up. Its noise is that of z, weighted by the gate. So nothing needs resampling.
"""

from typing import NamedTuple

import numpy as np

from pydes.stats.constants import CLEAR_Z, GATE_MIDDLE
from pydes.stats.events import Event

_GATE_STEEPNESS = 1.7  # that of the logistic curve which is closest to Φ


class Side(NamedTuple):
    """Genes x studies: z-scores for one direction, their evidence, and the gates."""

    z: np.ndarray
    evidence: np.ndarray
    gates: np.ndarray


class GeneEvidence(NamedTuple):
    """By gene, with a mean of at most 0 where the event is absent.

    `weights` say how much of each study's noise is in it.
    """

    values: np.ndarray
    weights: np.ndarray


def side(z: np.ndarray, middle: float = GATE_MIDDLE) -> Side:
    """A study that did not measure a gene has its gate shut."""
    known = np.fmax(z, -40.0)
    gate = 1 / (1 + np.exp(_GATE_STEEPNESS * (middle - known)))
    return Side(z, gate * (known - _GATE_STEEPNESS * (1 - gate)), gate)


def gene_evidence(up: Side, down: Side, event: Event) -> GeneEvidence:
    if event.is_discordant:
        values, weights = _weaker_direction(up, down, event.min_each)
    else:
        found = [_weakest_study(*direction) for direction in event.sides((up, 1), (down, -1))]
        values, weights = (np.sum(part, axis=0) for part in zip(*found, strict=True))
    weights /= 1 + np.maximum(values, 0)[:, None] / CLEAR_Z
    return GeneEvidence(diminished(values), weights)


def _weaker_direction(up: Side, down: Side, min_each: int) -> tuple[np.ndarray, np.ndarray]:
    """The lesser of the two directions' sums, after Gail and Simon (1985)."""
    up, down = (_without_strongest(direction, min_each - 1) for direction in (up, down))
    ups, downs = up.evidence.sum(axis=1), down.evidence.sum(axis=1)
    return np.minimum(ups, downs), np.where((ups < downs)[:, None], up.gates, -down.gates)


def _without_strongest(direction: Side, count: int) -> Side:
    if not count:
        return direction
    kept = np.ones(direction.evidence.shape, bool)
    np.put_along_axis(kept, np.argpartition(-direction.evidence, count - 1)[:, :count], False, axis=1)
    return Side(direction.z, direction.evidence * kept, direction.gates * kept)


def _weakest_study(direction: Side, sign: int) -> tuple[np.ndarray, np.ndarray]:
    """Its evidence, as far as the next weakest agrees. The bar is low for the least of several."""
    genes = np.arange(len(direction.z))
    weakest, second = np.argpartition(direction.z, 1)[:, :2].T
    own, others = side(direction.z[genes, weakest], middle=0), direction.gates[genes, second]
    weights = np.zeros(direction.z.shape)
    weights[genes, weakest] = sign * own.gates * others
    return own.evidence * others, weights


def diminished(values: np.ndarray) -> np.ndarray:
    """So that a few huge genes do not make a set."""
    return np.minimum(values, CLEAR_Z * np.log1p(np.maximum(values, 0) / CLEAR_Z))
