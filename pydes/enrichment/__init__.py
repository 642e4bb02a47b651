"""The two-level mixture, its events, set scores and their calibration. Arrays in, arrays out."""
