"""Estimates, their noise, the tests on them, and the verdicts and findings that follow."""
