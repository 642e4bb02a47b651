"""The example data that ship with pydes. Their sources and licences are in ``data/README.md``."""

from pydes.datasets.shipped import files, gene_ontology, influenza

__all__ = ["files", "gene_ontology", "influenza"]
