"""`pydes.fit`: the two-level mixture alone."""

import numpy as np

from pydes import defaults, hints
from pydes.api.as_scores import ScoresLike, as_scores
from pydes.errors import require_flag
from pydes.notes import Notes
from pydes.paper.mixture import Fit, fit_mixture
from pydes.results.model import Model
from pydes.stats.events import Event


def fit(z: ScoresLike, constrain: bool = defaults.CONSTRAIN) -> Model:
    """Fit the two-level mixture alone, with no gene sets and no check on the studies.

    Parameters
    ----------
    z
        Scores, or a genes x studies table of z-scores with NaN for "not measured".
    constrain
        Keep the up and down components off the null and each other: ``|mean| ≥ 1``, and
        ``1 ≤ sd ≤ 1 + |mean| / 3``. False fits the paper's unconstrained model.

    Examples
    --------
    >>> import pydes
    >>> pydes.fit(pydes.simulate.z_scores().data).converged
    True
    """
    table = as_scores(z).z.dropna(how="all")
    return Model.from_fit(fit_and_note(table.to_numpy(), constrain, Notes()), table.columns, Event())


def fit_and_note(z: np.ndarray, constrain: bool, notes: Notes) -> Fit:
    require_flag("constrain", constrain)
    fitted = fit_mixture(z, constrain)
    if not fitted.converged:
        advice = (
            "" if constrain else f" That is usual on weak data without {hints.argument('constrain', True)}."
        )
        notes.add(
            "warning",
            f"The mixture did not converge in {fitted.n_iter:,} passes, so its fit is in doubt.{advice}",
        )
    return fitted
