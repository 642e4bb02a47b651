"""Which studies go which way, in words."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd


def pattern_texts(up: np.ndarray, down: np.ndarray, studies: Sequence[str]) -> list[str]:
    """One text a row of two boolean matrices, such as "up: A, B; down: C"."""
    bits = np.ascontiguousarray(np.packbits(np.hstack([up, down]), axis=1))
    kinds, distinct = pd.factorize(bits.view(f"V{bits.shape[1]}").ravel().astype(object))
    examples = np.empty(len(distinct), int)
    examples[kinds] = np.arange(len(kinds))
    texts = np.empty(len(distinct), object)
    for kind, sides in enumerate(zip(up[examples].tolist(), down[examples].tolist(), strict=True)):
        ups, downs = (", ".join(compress(studies, chosen)) for chosen in sides)
        texts[kind] = "; ".join(filter(None, [ups and f"up: {ups}", downs and f"down: {downs}"]))
    return texts[kinds].tolist()
