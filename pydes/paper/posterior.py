"""The probability of an event under the mixture."""

import numpy as np

from pydes.paper.expectation import posteriors, to_blocks
from pydes.paper.parameters import DOWN, INDEPENDENT, NULL, UP, Parameters
from pydes.stats.events import Event


def event_probability(z: np.ndarray, parameters: Parameters, event: Event) -> np.ndarray:
    """ζ: each gene's posterior probability of the event."""
    blocks = posteriors(to_blocks(z), parameters)
    return np.concatenate(
        [_probability(block.classes, block.states, block.powers[:, 0] == 0, event) for block in blocks]
    )


def expected_share(parameters: Parameters, event: Event) -> float:
    """θ: the prior probability of the event, for a gene that every study measured."""
    missing = np.zeros((len(parameters.states), 1), bool)
    return float(_probability(parameters.classes[:, None], parameters.states[..., None], missing, event)[0])


def _probability(classes: np.ndarray, states: np.ndarray, missing: np.ndarray, event: Event) -> np.ndarray:
    """From classes x genes, studies x states x genes, and studies x genes. A missing study has no say."""
    if event.is_discordant:
        if missing.any():
            states = np.where(missing[:, None], np.eye(3)[NULL, :, None], states)
        probability = classes[INDEPENDENT] * _both_ways(states, event.min_each)
    else:
        probability = sum(
            classes[side] + classes[INDEPENDENT] * states[:, side].prod(axis=0, where=~missing)
            for side in event.sides(UP, DOWN)
        )
    return np.minimum(probability, 1.0)


def _both_ways(states: np.ndarray, min_each: int) -> np.ndarray:
    """The probability that at least `min_each` independent studies are up, and as many down.

    ``tally[u, d]`` is that of u up and d down so far, where the last counts mean "or more". The recursion
    only adds, so a tiny probability keeps its digits.
    """
    tally = np.zeros((min_each + 1, min_each + 1, states.shape[-1]))
    tally[0, 0] = 1
    for null, up, down in states:
        one_more_up, one_more_down = up * tally, down * tally
        tally *= null
        tally[1:] += one_more_up[:-1]
        tally[-1] += one_more_up[-1]
        tally[:, 1:] += one_more_down[:, :-1]
        tally[:, -1] += one_more_down[:, -1]
    return tally[-1, -1]
