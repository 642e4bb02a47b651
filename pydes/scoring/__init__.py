"""From expression and a design to a z-score for each gene in each study."""
