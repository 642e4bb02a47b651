"""What counts as an event for a gene, and its probability under the mixture."""

from dataclasses import dataclass

import numpy as np

from pydes.compiled import kernel
from pydes.enrichment.kernel import BLOCK, from_blocks, posterior, scratch, to_blocks
from pydes.enrichment.parameters import DOWN, INDEPENDENT, NULL, UP, Parameters
from pydes.errors import InputError, require_choice, require_count

EVENTS = ("discordant", "concordant", "up", "down")


@dataclass(frozen=True)
class Event:
    """Discordant is at least `min_each` studies up and as many down. The others need every measured study."""

    name: str = "discordant"
    min_each: int = 1

    def __post_init__(self) -> None:
        require_choice("event", self.name, EVENTS)
        require_count("min_each", self.min_each)
        if self.min_each > 1 and not self.is_discordant:
            raise InputError(f"min_each applies to the event 'discordant' only, not to {self.name!r}.")

    @property
    def is_discordant(self) -> bool:
        return self.name == "discordant"

    @property
    def adjective(self) -> str:
        return f"consistently {self.name}" if self.name in ("up", "down") else self.name

    @property
    def min_studies(self) -> int:
        """A gene measured in fewer studies cannot show the event."""
        return 2 * self.min_each

    @property
    def unanimous_states(self) -> tuple[int, ...]:
        """The states that make the event when every study is in one of them."""
        return {"discordant": (), "concordant": (UP, DOWN), "up": (UP,), "down": (DOWN,)}[self.name]


def event_probability(z: np.ndarray, parameters: Parameters, event: Event) -> np.ndarray:
    """ζ: each gene's posterior probability of the event."""
    return block_probability(to_blocks(z), parameters.log_terms(), event)[: len(z)]


def prior_probability(measured: np.ndarray, parameters: Parameters, event: Event) -> np.ndarray:
    """Each gene's probability of the event, knowing only which studies measured it."""
    log_classes, log_states, quadratics = parameters.log_terms()
    uninformative = (log_classes, log_states, np.zeros_like(quadratics))
    return block_probability(to_blocks(np.where(measured, 0.0, np.nan)), uninformative, event)[
        : len(measured)
    ]


def expected_share(parameters: Parameters, event: Event) -> float:
    """θ: the probability of the event for a gene that every study measured."""
    return float(prior_probability(np.ones((1, len(parameters.states)), bool), parameters, event)[0])


def block_probability(blocks: np.ndarray, log_terms: tuple[np.ndarray, ...], event: Event) -> np.ndarray:
    unanimous = np.array(event.unanimous_states, dtype=np.int64)
    return np.minimum(_event_pass(blocks, *log_terms, int(event.min_each), unanimous).ravel(), 1.0)


def state_probabilities(z: np.ndarray, parameters: Parameters) -> tuple[np.ndarray, np.ndarray]:
    """P(up) and P(down) of each gene in each study, NaN where it was not measured."""
    blocks, log_terms = to_blocks(z), parameters.log_terms()
    up, down = np.empty_like(blocks), np.empty_like(blocks)
    states, classes = scratch(z.shape[1])
    for position, block in enumerate(blocks):
        posterior(block, *log_terms, states, classes)
        up[position] = classes[UP] + classes[INDEPENDENT] * states[:, UP]
        down[position] = classes[DOWN] + classes[INDEPENDENT] * states[:, DOWN]
    unmeasured = np.where(np.isnan(z), np.nan, 0.0)
    return from_blocks(up, len(z)) + unmeasured, from_blocks(down, len(z)) + unmeasured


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
