"""Discordance gene by gene: the test that finds what the mean of a set misses."""
