"""Every tuned constant of the statistics, with its reason. docs/benchmarks.md names the data in view."""

LEVEL = 0.05
"""The false discovery rate of a call, and the share of true values that an interval may miss."""

GENE_CORRELATION = 0.1
"""Between the noise of a set's genes, before any residual is seen. Half of it calls sets in null studies."""

PRIOR_DF = 2.0
"""What that correlation is worth beside residuals: enough to steady two samples a group, and no more."""

TABLE_DF = 20.0
"""What it is worth with no residuals. Real sets stray from it about as a variance on so many df does."""

EVIDENCE_IS_CALMER = 2.0
"""Evidence does not lean on the noisiest genes as a mean does, so its prior is this much lower and surer."""

FEWEST_GENES = 100
"""Fewer say little about a whole study, and make a poor pool from which to draw random sets."""

EXPRESSION_LEVELS = 4
"""Random genes match a set's in their quarter of expression, since faint genes seldom show anything."""

CLEAR_Z = 2.0
"""Past this z a gene has a state and can drive a set. More evidence then counts as its logarithm."""

GATE_MIDDLE = 1.5
"""The z at which half of a gene's evidence counts. Lower lets in noise, and higher loses power."""

WEIGHT_OF_THE_WHOLE = 0.2
"""The share of a set's p-value spent on its mean, which adds only sets whose genes all move a little."""

RESPONSIVENESS_POWER = 3
"""How fast the doubt that a set is merely responsive fades below LEVEL. With 1, small sets are lost."""

BETA_SHAPE = 0.15
"""True findings' p-values are taken as Beta(a, 1), which puts half of them below 0.01."""

LEAST_SHARE = 0.01
"""Of genes that show the event, so that a lone gene with overwhelming evidence is believed."""

SHARED_SIGNAL = 1 / 3
"""A set follows better ones whose genes carry this much of its signal. At half, cell cycle is two."""

SIGNATURE_GENES = 200
"""A disease's signature. More genes bring in noise, and with fewer it is a single pathway."""

LEAST_RELIABILITY = 0.25
"""The least share of a signature that is taken as real, so that mere noise has a finite share undone."""
