"""What scoring hands to calibration: how each donor or sample moved each gene's z-score."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class StudyNoise:
    """One study's residuals, arranged so that ``residuals @ draws[units]`` is fresh noise for its z-scores.

    With one standard normal draw a unit, that noise has the correlation between genes that the samples
    show. Studies that share a donor or a control share its draw, and so keep their correlation too.

    Attributes
    ----------
    residuals
        Genes x units, float32: each sample's residual times its weight in the contrast, summed within a
        unit. Rows have length 1, or are all zero where the gene was not measured.
    units
        An integer for each column. A unit is a donor where donors are known, and else a sample.
    df
        The degrees of freedom of a row's sum of squares, for a gene with no gaps: n - 2 for two equal groups,
        and about the smaller one's n - 1 for very unequal ones. Infinite for noise that is assumed.
    """

    residuals: np.ndarray
    units: np.ndarray
    df: float = np.inf


def unit_rows(residuals: np.ndarray) -> np.ndarray:
    """As `StudyNoise` holds them: float32, with each row at length 1 or else all zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", residuals, residuals))
    scaled = np.empty(residuals.shape, np.float32)
    return np.multiply(residuals, 1 / np.where(lengths > 0, lengths, 1)[:, None], out=scaled, order="F")
