"""Gene sets as a dict: those that come with pydes, or the user's own."""

from itertools import chain
from typing import Any

from pydes import hints
from pydes.datasets.reference import SPECIES, Species, has_own_sets, shipped_sets
from pydes.errors import InputError, require_choice
from pydes.io.genes.collections import GeneCollection, ShippedSets, read_collections
from pydes.io.genes.set_weights import Sets, with_halves_joined
from pydes.io.genes.translation import orthologues
from pydes.io.text.files import is_path


def gene_sets(
    name: GeneCollection, species: Species = "human", *, join_halves: bool = False
) -> dict[str, Any]:
    """A collection of gene sets, to look at or to choose from.

    To test a whole collection, pass its name to :func:`enrich`, which fits it to the data's species and
    identifiers.

    Parameters
    ----------
    name
        "hallmark", "reactome", "wikipathways", "progeny", or "go" for the Gene Ontology's biological
        processes. Or your own sets: a file, a table or a mapping.
    species
        "human" or "mouse", for a collection that comes with pydes. PROGENy has a model of the mouse. Other
        mouse sets hold the orthologues of the human set's genes.
    join_halves
        Make one signed set, NAME, of each pair NAME_UP and NAME_DN. Its weights are +1 and -1.

    Returns
    -------
    ``{set: genes}``, where the genes of a weighted set are ``{gene: weight}``.

    Examples
    --------
    >>> import pydes
    >>> "Trp53" in pydes.gene_sets("hallmark", species="mouse")["HALLMARK_P53_PATHWAY"]
    True
    >>> pydes.gene_sets("hallmark", join_halves=True)["HALLMARK_KRAS_SIGNALING"]["DUSP6"]
    1.0
    """
    require_choice("species", species, SPECIES)
    sets, *others = read_collections(name).values()
    if others:
        raise InputError("Give one collection of gene sets at a time.")
    collection = getattr(sets, "collection", "")
    if species != "human":
        if not (collection and is_path(name)):
            raise InputError(
                f"{hints.argument('species')} is for the collections that come with pydes. "
                "Your own sets are translated to the data's species when they are tested."
            )
        sets = shipped_sets(collection, species) if has_own_sets(collection, species) else _for_mouse(sets)
    sets = with_halves_joined(sets) if join_halves else sets
    return ShippedSets(sets, collection) if collection else dict(sets)


def _for_mouse(sets: Sets) -> Sets:
    related = {name: sorted(set(chain(*orthologues(genes, "human")))) for name, genes in sets.items()}
    return {name: genes for name, genes in related.items() if genes}
