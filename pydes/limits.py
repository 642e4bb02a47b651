"""The largest inputs that pydes accepts. Each is well above real use, and is checked before the work."""

from pydes import hints
from pydes.errors import InputError

LIMITS = {
    "genes": 1_000_000,
    "samples": 100_000,
    "studies": 500,
    "gene sets": 200_000,
    "lines": 10_000_000,
    "values": 250_000_000,
    "bytes": 2_000_000_000,
    "bytes a line": 50_000_000,
}
_ADVICE = {
    "genes": "Sum or select the features to one row a gene.",
    "samples": "Keep single cells in an .h5ad or .zarr file, and sum them with {replicate}.",
    "studies": "Check that the column or the files that name the studies are the ones you meant.",
    "gene sets": "Split the collection.",
}
_TOO_LARGE = "Store data of this size as .h5ad or .zarr, which are read piece by piece."


def require_within(what: str, count: int, source: str = "The input") -> None:
    """Refuse `source` if its `count` of `what`, a key of ``LIMITS``, is past the limit."""
    if count > LIMITS[what]:
        advice = _ADVICE.get(what, _TOO_LARGE).format(replicate=hints.argument("replicate"))
        raise InputError(f"{source} has more than the limit of {LIMITS[what]:,} {what}. {advice}")
