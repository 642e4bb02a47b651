"""The mixture and the discordance enrichment score of Lai et al. (2017). No p-value rests on them."""
