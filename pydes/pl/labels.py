"""Writes names and numbers so that they fit."""

import re
from collections import Counter
from collections.abc import Collection
from functools import cache

from pydes.datasets.reference import set_names
from pydes.errors import printable

_BREAKS = re.compile(r"[ _/-]")
_MSIGDB_NAME = re.compile(r"(HALLMARK|REACTOME|WP|KEGG|GO(?:BP|CC|MF)?|BIOCARTA|PID)_([A-Z0-9_]+)")
_COLLECTIONS = {"HALLMARK": "Hallmark", "REACTOME": "Reactome", "WP": "WikiPathways", "BIOCARTA": "BioCarta"}
_LONGEST_ACRONYM = 4
# Words of pathway names that the Gene Ontology lacks or spells otherwise, and that their length misleads on.
_SPELLINGS = """
    also anti are aryl bind coli copy due dual ends full ions is it its key know many neck new not off only
    onto out plug pool role take that them up down use wall we weak what AURKA CENPA CoV COPII EGFRvIII FCERI
    GPCRs GTPases HDACs IGFBPs IFNs kB Krebs lncRNA miRNAs mRNAs mTOR mTORC1 MTHFR NANOG NFkB NMDARs NTRKs
    OXPHOS PDGFR PDGFRA PDGFRB PPARG RNAs RTKs SMADs SREBF STING TNFa TNFSF TYROBP VLDLR Fanconi Ebola MYC
    Alzheimers Parkinsons Huntingtons JUN
"""


def readable(name: str) -> str:
    """A set's name as people write it: "DNA repair" for HALLMARK_DNA_REPAIR. Only MSigDB's names change."""
    if not (found := _MSIGDB_NAME.fullmatch(name)):
        return name
    words = [_spelled(word) for word in found[2].split("_") if word] or [name]
    if words[0].islower() and words[0].isalpha():
        words[0] = words[0].capitalize()
    return " ".join(words)


def readable_names(names: Collection[str]) -> list[str]:
    """Names to show side by side. Those that would read the same also name their collection."""
    plain = {name: readable(name) for name in names}
    uses = Counter(plain.values())

    def told_apart(name: str) -> str:
        collection = name.partition("_")[0]
        is_clear = uses[plain[name]] == 1 or plain[name] == name
        return plain[name] if is_clear else f"{plain[name]} ({_COLLECTIONS.get(collection, collection)})"

    return [told_apart(name) for name in names]


@cache
def _spelled(word: str) -> str:
    is_acronym = len(word) <= _LONGEST_ACRONYM or not word.isalpha()
    return _known_words().get(word, word if is_acronym else word.lower())


@cache
def _known_words() -> dict[str, str]:
    """MSigDB writes all in capitals, so the Gene Ontology's names show how each word is usually spelled."""
    uses = Counter(re.findall(r"[A-Za-z0-9]+", " ".join(set_names("go"))))
    rarest_first = [*sorted(uses, key=uses.__getitem__), *_SPELLINGS.split()]
    return {word.upper(): word for word in rarest_first} | {"DN": "down"}


def one_line(text: object) -> str:
    return printable(re.sub(r"\s", " ", str(text)))


def shorten(name: object, width: int) -> str:
    """A long name loses its middle, since related names differ most at their ends."""
    text = one_line(name)
    if len(text) <= width:
        return text
    tail = (width - 3) * 2 // 5
    return f"{text[: width - 3 - tail]}...{text[len(text) - tail :]}"


def two_lines(name: object, width: int) -> str:
    """Break a long name between the words nearest its middle. Words may be joined by - or _."""
    text = shorten(name, 2 * width)
    if len(text) <= width:
        return text
    middle = len(text) // 2
    breaks = [found.end() for found in _BREAKS.finditer(text) if abs(found.end() - middle) <= width // 4]
    cut = min(breaks, key=lambda position: abs(position - middle), default=middle)
    return f"{text[:cut].rstrip()}\n{text[cut:]}"


def short_pattern(pattern: str, width: int) -> str:
    """Shorten "up: A, B; down: C" side by side, so that both directions stay in sight."""
    if len(pattern) <= width:
        return one_line(pattern)
    sides = re.split(r"; (?=down: )", pattern, maxsplit=1)
    room = max((width - 2) // len(sides), width - 2 - min(map(len, sides)))
    return "; ".join(_first_items(one_line(side), room) for side in sides)


def _first_items(text: str, width: int) -> str:
    if len(text) <= width:
        return text
    return text[: width - 5].rsplit(", ", 1)[0] + ", ..."


def probability(value: float) -> str:
    """A p-value or q-value to two digits, or three where two would round it across 0.05."""
    if value < 1e-300:
        return "<1e-300"
    if value < 0.001:
        return f"{value:.1e}"
    return f"{value:#.3g}" if 0.05 < value < 0.0505 else f"{value:#.2g}"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def joined(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def number(value: float, style: str = "g") -> str:
    """With a true minus sign, and none on a zero."""
    return format(value, f"z{style}").replace("-", "−")
