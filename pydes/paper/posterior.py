"""The probability of an event under the mixture."""

import numpy as np

from pydes.compiled import kernel
from pydes.paper.kernel import BLOCK, posterior, scratch, to_blocks
from pydes.paper.parameters import DOWN, INDEPENDENT, NULL, UP, Parameters
from pydes.stats.events import Event


def event_probability(z: np.ndarray, parameters: Parameters, event: Event) -> np.ndarray:
    """ζ: each gene's posterior probability of the event."""
    return block_probability(to_blocks(z), parameters.log_terms(), event)[: len(z)]


def expected_share(parameters: Parameters, event: Event) -> float:
    """θ: the probability of the event for a gene that every study measured."""
    log_classes, log_states, quadratics = parameters.log_terms()
    uninformative = (log_classes, log_states, np.zeros_like(quadratics))
    return float(block_probability(to_blocks(np.zeros((1, len(log_states)))), uninformative, event)[0])


def block_probability(blocks: np.ndarray, log_terms: tuple[np.ndarray, ...], event: Event) -> np.ndarray:
    unanimous = np.array(event.sides(UP, DOWN), dtype=np.int64)
    return np.minimum(_event_pass(blocks, *log_terms, int(event.min_each), unanimous).ravel(), 1.0)


@kernel
def _event_pass(
    z: np.ndarray,
    log_classes: np.ndarray,
    log_states: np.ndarray,
    quadratics: np.ndarray,
    min_each: int,
    unanimous: np.ndarray,
) -> np.ndarray:
    states, classes = scratch(z.shape[1])
    tally = np.empty((min_each + 2, min_each + 2, BLOCK))
    probability = np.zeros((len(z), BLOCK))
    for block in range(len(z)):
        posterior(z[block], log_classes, log_states, quadratics, states, classes)
        if len(unanimous) == 0:
            _tally_directions(z[block], states, tally)
            for gene in range(BLOCK):
                probability[block, gene] = classes[INDEPENDENT, gene] * tally[-1, -1, gene]
        for state in unanimous:
            _add_unanimous(z[block], states, classes, state, probability[block])
    return probability


@kernel
def _tally_directions(z: np.ndarray, states: np.ndarray, tally: np.ndarray) -> None:
    """Leave P(u studies up and d down) in ``tally[u + 1, d + 1]``, where the last counts mean "or more".

    The recursion only adds, so a tiny probability keeps its digits. Row and column 0 stay zero.
    """
    last = len(tally) - 1
    tally.fill(0.0)
    tally[1, 1].fill(1.0)
    for study in range(len(z)):
        for ups in range(last, 0, -1):
            for downs in range(last, 0, -1):
                here, fewer_up, fewer_down = tally[ups, downs], tally[ups - 1, downs], tally[ups, downs - 1]
                ups_full, downs_full = 1.0 * (ups == last), 1.0 * (downs == last)
                for gene in range(BLOCK):
                    up, down = states[study, UP, gene], states[study, DOWN, gene]
                    stay = states[study, NULL, gene] + ups_full * up + downs_full * down
                    stay = stay if z[study, gene] == z[study, gene] else 1.0
                    here[gene] = stay * here[gene] + up * fewer_up[gene] + down * fewer_down[gene]


@kernel
def _add_unanimous(
    z: np.ndarray, states: np.ndarray, classes: np.ndarray, state: int, probability: np.ndarray
) -> None:
    by_chance = classes[INDEPENDENT].copy()
    for study in range(len(z)):
        for gene in range(BLOCK):
            share = states[study, state, gene]
            by_chance[gene] *= share if z[study, gene] == z[study, gene] else 1.0
    for gene in range(BLOCK):
        probability[gene] += classes[state, gene] + by_chance[gene]
