"""Which entry of a sample sheet means which sample, after R, spreadsheets and aligners have renamed it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, combinations

import numpy as np

from pydes.limits import LIMITS

_PATH = re.compile(r"[/\\]|\.[^\W\d_]{2,}$")
_LANE = re.compile(r"[\W_](L\d{3}|lane[\W_]?\d+)(?![^\W_])", re.IGNORECASE)
_ADDED_BY_STAR = re.compile(r"(?=aligned|readspergene|sorted)")  # straight after the user's prefix


class Names:
    """The names of a data set's samples, or the distinct entries of a sheet's column."""

    def __init__(self, written: Sequence[str], are_files: bool = False) -> None:
        self.written, self.are_files = list(written), are_files

    def __len__(self) -> int:
        return len(self.written)

    @cached_property
    def loose(self) -> list[str]:
        return [_loosened(name) for name in self.written]

    @cached_property
    def files(self) -> dict[int, list[str]]:
        """The runs of words in each name that is a file's, or that begins or ends as another does."""
        if self.are_files or len(self) > LIMITS["samples"]:  # so many are cells, which have no files
            return {at: list(_runs(name)) for at, name in enumerate(self.written) if self.are_files}
        ends = [{end for end in enumerate(_ends(name)) if not end[1].isdigit()} for name in self.loose]
        shared = {end for end, uses in Counter(chain(*ends)).items() if uses > 1}
        names = enumerate(self.written)
        return {at: list(_runs(name)) for at, name in names if ends[at] & shared or _PATH.search(name)}

    def positions_in(self, entries: "Names") -> np.ndarray:
        """Each name's entry, or -1: the same text, else one that is respelled, else one in a file's path."""
        exact = {entry: at for at, entry in enumerate(entries.written) if entry}
        found = np.array([exact.get(name, -1) for name in self.written], dtype=int)
        for pairs in (_respelled, _in_paths, _without_shared_ending):
            names = set(np.flatnonzero(found < 0).tolist())
            spare = set(range(len(entries))) - set(found.tolist()) if names else set()
            if not spare:
                break
            for name, entry in pairs(self, names, entries, spare):
                found[name] = entry
        return found


def lanes_left_out(names: Names, listed: np.ndarray, entries: Names) -> list[str]:
    """The files that are not `listed`, though one of the `entries` names them and another lane of theirs."""
    if listed.all() or not names.files:
        return []
    without_lane = {at: _LANE.sub("", names.written[at]) for at in names.files}
    n_lanes = Counter(without_lane.values())
    spare = (names.written[at] for at, name in without_lane.items() if n_lanes[name] > 1 and not listed[at])
    return [name for name in spare if Names([name], are_files=True).positions_in(entries)[0] >= 0]


def _loosened(name: str) -> str:
    """R's "X01.a" and a user's "1-A" are one."""
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", ".", name.casefold()))


def _ends(name: str) -> list[str]:
    words = name.split(".")
    return [words[0], words[-1]] if len(words) > 1 else []


def _respelled(
    names: Names, unmatched: set[int], entries: Names, spare: set[int]
) -> Iterable[tuple[int, int]]:
    listed = _sole((entries.loose[at], at) for at in spare)
    wanted = _sole((names.loose[at], at) for at in unmatched if names.loose[at] in listed)
    return [(at, listed[spelling]) for spelling, at in wanted.items()]


def _without_shared_ending(
    names: Names, unmatched: set[int], entries: Names, spare: set[int]
) -> Iterable[tuple[int, int]]:
    """If nothing else matched: the one ending, as in s1raw or s1.1, that leaves a name for every entry."""
    if not 1 < len(entries) == len(spare) <= len(unmatched) <= LIMITS["samples"]:
        return []
    listed, by_ending = _sole(zip(entries.loose, range(len(entries)), strict=True)), defaultdict(list)
    for at, name in enumerate(names.loose):
        for cut in range(1, len(name)):
            if name[:cut] in listed and not name[cut].isdigit():  # s10 is not s1
                by_ending[name[cut:]].append((at, listed[name[:cut]]))
    whole = [pairs for pairs in by_ending.values() if len(pairs) == len(entries)]
    return whole[0] if len(whole) == 1 else []


def _in_paths(
    names: Names, unmatched: set[int], entries: Names, spare: set[int]
) -> Iterable[tuple[int, int]]:
    """The data may be named by files and the sheet by samples, or the reverse."""
    pairs = list(_held_by_files(names, unmatched, entries, spare))
    return pairs or [pair[::-1] for pair in _held_by_files(entries, spare, names, unmatched)]


def _held_by_files(
    paths: Names, unmatched: set[int], others: Names, spare: set[int]
) -> Iterator[tuple[int, int]]:
    """Each file with the longest name that its path holds. Of several files with one name, the shortest."""
    files = unmatched.intersection(paths.files)
    if len(spare) < len(others) and not paths.are_files:  # beside a matching A_1, A_B_1 is not B_1
        files = {at for at in files if _PATH.search(paths.written[at])}
    if not files:
        return
    spellings = {at: others.loose[at] for at in spare}
    spellings |= {at: _loosened(_parts(others.written[at])[-1]) for at in spare.intersection(others.files)}
    known = _sole((spelling, at) for at, spelling in spellings.items())
    claims = defaultdict(list)
    for file in files:
        runs = paths.files[file]
        held = {(-run.count("."), known[run]) for run in runs if run in known}
        if (other := _sole_least(held)) is not None:
            claims[other].append((len(runs), file))
    for other, rivals in claims.items():
        # Another ending means another measure of the sample, as in s1.raw and s1.log.tpm.
        endings = {paths.loose[file].rpartition(".")[2] for _, file in rivals}
        is_one_kind = len(endings - {spellings[other].rpartition(".")[2]}) == 1 or len(rivals) == 1
        if (paths.are_files or is_one_kind) and (chosen := _sole_least(rivals)) is not None:
            yield chosen, other


def _parts(path: str) -> list[str]:
    return re.split(r"[/\\]", path)


def _runs(path: str) -> Iterator[str]:
    """Every run of whole words in a path. A bare number names a sample only where it begins a part."""
    for part in _parts(path.casefold()):
        words = [
            it for word in re.split(r"[\W_]", part) for it in _ADDED_BY_STAR.split(word, 1) if it or not word
        ]
        for start, stop in combinations(range(len(words) + 1), 2):
            run = ".".join(words[start:stop])
            if start == 0 or re.search(r"[^\d.]", run):
                yield _loosened(run)


def _sole(spelled: Iterable[tuple[str, int]]) -> dict[str, int]:
    """The spellings that belong to one position alone."""
    found: dict[str, int] = {}
    for spelling, at in spelled:
        found[spelling] = -1 if spelling in found else at
    return {spelling: at for spelling, at in found.items() if spelling and at >= 0}


def _sole_least(ranked: Iterable[tuple[int, int]]) -> int | None:
    """The position with the lowest rank, unless two share it."""
    first = sorted(ranked)[:2]
    return first[0][1] if len(first) == 1 or (first and first[0][0] < first[1][0]) else None
