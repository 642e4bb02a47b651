"""Clusterings and latent processes of gene profiles. Arrays in, arrays out."""
