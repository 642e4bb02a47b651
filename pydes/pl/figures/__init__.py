"""What each plot shows, as plain data: its rows, values, limits and labels. Nothing here draws.

A function of this package has the arguments of the plot of its name, and returns one of `kinds`. matplotlib,
ggplot and the report draw that, and decide nothing of their own.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
