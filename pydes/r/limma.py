"""A limma fit as a result table."""

import numpy as np
import pandas as pd

from pydes.errors import InputError, listing
from pydes.r.tables import is_frame, matrix_frame, to_frame
from pydes.r.values import NULL, Value

_COLUMNS = {"logFC": "coefficients", "SE": "stdev.unscaled", "t": "t", "P.Value": "p.value"}


def fit_table(fit: Value) -> pd.DataFrame:
    """Several contrasts make a long table, with their correlation in ``attrs["correlation"]``."""
    if not len(fit.element("p.value")):
        raise InputError("The limma fit has no p-values. Run eBayes() on it first.")
    parts = {column: matrix_frame(fit.element(part)) for column, part in _COLUMNS.items()}
    parts["SE"] = parts["SE"].mul(np.sqrt(fit.element("s2.post").data), axis="index")
    names, is_estimable = parts["logFC"].columns, parts["logFC"].notna().any().to_numpy()
    tested = _contrasts(fit, names, is_estimable)
    means = {"AveExpr": fit.element("Amean").data} if len(fit.element("Amean")) else {}
    tables = [
        pd.DataFrame({column: part.to_numpy()[:, at] for column, part in parts.items()} | means)
        for at in tested
    ]
    tables = [with_gene_names(table.set_axis(parts["logFC"].index), fit) for table in tables]
    if len(tables) == 1:
        return tables[0]
    table = pd.concat(tables).assign(study=names[tested].repeat(len(tables[0])))
    stated = matrix_frame(fit.element("cov.coefficients")).to_numpy()
    rows = tested if len(stated) == len(names) else (np.cumsum(is_estimable) - 1)[tested]
    covariance = stated[np.ix_(rows, rows)]
    spread = np.sqrt(np.diag(covariance))
    correlation = pd.DataFrame(covariance / np.outer(spread, spread), names[tested], names[tested])
    table.attrs["correlation"] = correlation.to_dict()
    return table


def with_gene_names(table: pd.DataFrame, result: Value) -> pd.DataFrame:
    """Where a fit or a test only numbers its rows, its ``genes`` come first, as in topTable."""
    is_numbered = table.index.astype(str).str.fullmatch(r"\d+").all()
    if not is_numbered or not is_frame(result.element("genes")):
        return table
    genes = to_frame(result.element("genes"), [], "")
    return pd.concat([genes.set_axis(table.index), table], axis=1) if len(genes) == len(table) else table


def _contrasts(fit: Value, names: pd.Index, is_estimable: np.ndarray) -> np.ndarray:
    """The positions of the coefficients that compare two groups: not group means, batches or donors."""
    tested = np.flatnonzero(is_estimable & ~names.isin(["(Intercept)", "Intercept"]))
    assigned = fit.element("design")["assign"].data
    terms = set(assigned[is_estimable] if len(assigned) == len(names) else assigned)  # 0 is the intercept
    were_chosen = fit.element("contrasts") is not NULL  # by contrasts.fit(), or as fit[, 2:3]
    if not len(tested) and not is_estimable.all():
        raise InputError(
            f"The limma fit could not estimate {listing(names[~is_estimable])}. Check its design."
        )
    if len(tested) == 1 or (len(tested) > 1 and (were_chosen or terms == {0, 1})):
        if names.has_duplicates:
            raise InputError(f"The limma fit's contrasts share a name: {listing(names)}. Give each its own.")
        return tested
    raise InputError(
        f"The limma fit has the coefficients {listing(names)}, and does not say which compare two groups. "
        "Choose them, as in fit[, 2:3], or use contrasts.fit() and eBayes()."
    )
