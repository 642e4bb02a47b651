"""A set's p-value: it must beat random sets, and noise alone must not explain it.

The first test compares sums of posterior probabilities, and so trusts the mixture. Where no gene shows the
event, the mixture is fitted to the noise, and flatters the very sets that shaped it. The second test uses no
mixture. The larger of two p-values is valid whenever either null hypothesis is true.
"""

from collections.abc import Sequence
from concurrent.futures import Executor

import numpy as np
from scipy import special, stats

from pydes.enrichment.events import Event
from pydes.enrichment.evidence import block_evidence, gene_pvalues, without_event
from pydes.enrichment.kernel import to_blocks
from pydes.enrichment.parameters import Parameters
from pydes.enrichment.replicates import Batch, Replicator
from pydes.enrichment.sampling import RandomSets
from pydes.noise import StudyNoise
from pydes.parallel import run_tasks

_SMALLEST_PVALUE = 1e-300
# After one round a small p-value can be off by a factor of two. That matters only near the usual cut.
_BORDERLINE = (0.02, 0.125)
_MORE_ROUNDS = 3
_TRUSTED_FOLD = 3


def calibrate(
    z: np.ndarray,
    noise: Sequence[StudyNoise],
    parameters: Parameters,
    event: Event,
    sets: RandomSets,
    *,
    refine: bool,
    seed: int,
    n_jobs: int | None = None,
    executor: Executor | None = None,
) -> tuple[np.ndarray, float]:
    """Each set's p-value, and one for "no gene at all shows the event".

    With `refine`, resampling goes on if a set is borderline. That is worth it only for measured noise.
    """
    blocks, null_blocks = to_blocks(z), to_blocks(without_event(z, event))
    replicator = Replicator(blocks, null_blocks, noise, parameters.log_terms(), event, sets.membership)
    evidence = block_evidence(blocks, event)[: len(z)]
    observed = np.append(sets.membership @ evidence, evidence.sum())

    rng = np.random.default_rng(seed)
    batches: list[Batch] = []
    for n_rounds in (1, _MORE_ROUNDS):
        draws = [batch for _ in range(n_rounds) for batch in replicator.draw_round(rng)]
        batches += run_tasks(
            Replicator.run, replicator, draws, label="Resampling noise", n_jobs=n_jobs, executor=executor
        )
        against_random = sets.tail(_shared_variance(batches, sets))
        against_noise = _gamma_tail(observed, np.hstack([batch.evidence_sums for batch in batches]))
        pvalues = np.clip(np.maximum(against_random, against_noise[:-1]), _SMALLEST_PVALUE, 1)
        qvalues = stats.false_discovery_control(pvalues)
        if not (refine and np.any((qvalues > _BORDERLINE[0]) & (qvalues < _BORDERLINE[1]))):
            break

    # The event may show as a shift of many genes, as a few clear genes, or within one set.
    clearest_gene = stats.false_discovery_control(gene_pvalues(z, event)).min()
    overall = min(2 * against_noise[-1], 2 * clearest_gene, qvalues.min())
    return pvalues, float(max(overall, _SMALLEST_PVALUE))


def _shared_variance(batches: list[Batch], sets: RandomSets) -> np.ndarray:
    """How much more each set's sum varies over the replicates than it would if its genes were independent."""
    sums = np.hstack([batch.probability_sums for batch in batches])
    n_replicates = sums.shape[1]
    means = sum(batch.gene_sums for batch in batches) / n_replicates
    variances = sum(batch.gene_squares for batch in batches) / n_replicates - means**2
    excess = np.maximum(sums.var(axis=1) - sets.membership @ variances, 0)
    # It was measured at the set's own level. Far above the null's, it would swamp any finding.
    observed = np.maximum(sets.membership @ sets.values, 1e-300)
    return excess * np.minimum(_TRUSTED_FOLD * sets.mean() / observed, 1)


def _gamma_tail(observed: np.ndarray, replicates: np.ndarray) -> np.ndarray:
    """The tail of a gamma with each row's mean and variance, since the replicates are too few to count on."""
    # One pseudo-replicate of unit evidence keeps a row of zeros from claiming certainty.
    floor = 1 / replicates.shape[1]
    mean, variance = replicates.mean(axis=1) + floor, replicates.var(axis=1) + floor
    return special.gammaincc(mean**2 / variance, observed * mean / variance)
