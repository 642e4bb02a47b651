"""The colours of every plot and page. Red means up and blue means down, and neither means anything else.

The diverging scales are Cynthia Brewer's RdBu and BrBG (colorbrewer2.org), safe for colour blindness.
"""

UP, DOWN = "#b2182b", "#2166ac"
EVIDENCE = "#01665e"  # a significant set, or a driver
INK, MUTED, FAINT = "#222222", "#6b6b6b", "#dddddd"
MISSING = "#a6a6a6"

DIRECTION = (DOWN, "#4393c3", "#92c5de", "#d1e5f0", "#f7f7f7", "#fddbc7", "#f4a582", "#d6604d", UP)
CORRELATION = (
    "#8c510a",
    "#bf812d",
    "#dfc27d",
    "#f6e8c3",
    "#f5f5f5",
    "#c7eae5",
    "#80cdc1",
    "#35978f",
    EVIDENCE,
)
DARK = 0.7  # on a cell beyond this share of its scale, marks are light
PROBABILITY = ("#cfcfcf", "#80cdc1", "#35978f", EVIDENCE, "#003c30")

STATES = {"null": MUTED, "up": UP, "down": DOWN}
CONDITIONS = ("#e69f00", "#009e73", "#762a83", INK, "#cc79a7", "#999933", "#8c510a", MISSING)
MEMBERS = {"member": PROBABILITY[2], "positive weight": PROBABILITY[2], "negative weight": CONDITIONS[0]}
