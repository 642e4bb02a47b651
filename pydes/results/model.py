"""The fitted two-level mixture, with names on its parameters."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from pydes.paper.mixture import Fit
from pydes.paper.parameters import INDEPENDENT
from pydes.paper.posterior import expected_share
from pydes.stats.events import Event

_STATES = ("null", "up", "down")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """A gene is null, up or down in all studies at once, or else in each study independently.

    Attributes
    ----------
    theta
        The share of fully measured genes that show the event. Correlated noise alone can make it large,
        so read it beside :attr:`Enrichment.beyond_noise`.
    log_likelihood, n_iter, converged
        The fit's value, its passes over the genes, and whether the last pass gained less than 1e-4.
    concordant_share
        The share of genes with one state in all studies: the paper's λ.
    concordant_states
        The shares of null, up and down among those genes: π.
    parameters
        One row a study: the share of all genes in each state, the same among the independent genes (ρ),
        and the mean and standard deviation of z for up and down.
    """

    theta: float
    log_likelihood: float
    n_iter: int
    converged: bool
    concordant_share: float
    concordant_states: pd.Series
    parameters: pd.DataFrame

    @classmethod
    def from_fit(cls, fitted: Fit, studies: pd.Index, event: Event) -> Self:
        found = fitted.parameters
        concordant = found.classes[:INDEPENDENT]
        shares = concordant + found.classes[INDEPENDENT] * found.states
        columns = [f"{state}_share" for state in _STATES] + ["up_mean", "down_mean", "up_sd", "down_sd"]
        columns += [f"{state}_if_independent" for state in _STATES]
        values = np.hstack([shares, found.means, np.sqrt(found.variances), found.states])
        return cls(
            theta=expected_share(found, event),
            log_likelihood=float(fitted.log_likelihood),
            n_iter=fitted.n_iter,
            converged=bool(fitted.converged),
            concordant_share=float(concordant.sum()),
            concordant_states=pd.Series(concordant / concordant.sum(), _STATES),
            parameters=pd.DataFrame(values, studies.rename("study"), columns),
        )

    def to_json(self) -> dict[str, Any]:
        by_study = self.parameters.reset_index().to_dict("records")
        return vars(self) | {"concordant_states": self.concordant_states.to_dict(), "parameters": by_study}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        fields = dict(stored)
        fields["concordant_states"] = pd.Series(stored["concordant_states"], dtype=float)
        fields["parameters"] = pd.DataFrame(stored["parameters"]).set_index("study").astype(float)
        return cls(**fields)

    def __repr__(self) -> str:
        outcome = "converged" if self.converged else "NOT converged"
        head = f"Model: log-likelihood {self.log_likelihood:,.2f}, {outcome} after {self.n_iter:,} passes"
        return f"{head}\n{self.parameters.iloc[:, :7].round(3).to_string()}"
