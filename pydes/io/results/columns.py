"""Which column of a differential-expression table holds what, for each contrast that stands in it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.results.pairing import ALIKE, SAME_TEST, likeness, log_effect, numbers, own_effect
from pydes.io.results.tools import KNOWN_NAMES, TOOLS, USUAL_NAMES, Tool, tool_of
from pydes.io.text.columns import require_column, words
from pydes.notes import Notes
from pydes.spelling import column_key

SCORE_SCALES = ("z", "signed_log10p")
ROLES = ("gene", "study", *USUAL_NAMES)
_ADJUSTED = re.compile(
    r"p?(adj|adjust|adjusted|fdr|bh|bonf|bonferroni|holm|corrected|fwer)(p|pval|pvalue)?|[qs]val(ue)?s?|q"
)
_GROUP_INITIALS = ("t", "f")  # of tumour or female, as well as the names of statistics
_NO_CONTRAST = ("intercept", "xintercept")  # which limma's write.fit lists with the others
_Offers = dict[str, list[int]]  # the columns that could fill each role, the likeliest first


class ContrastColumns(NamedTuple):
    """The position of the column in each role, and the tool that wrote them."""

    roles: dict[str, int]
    tool: Tool
    stated: Collection[str] = ()
    """The roles whose columns the user named."""

    @property
    def pvalues(self) -> int | None:
        return self.roles.get("pvalue", self.roles.get("log10p"))

    @property
    def has_pvalues(self) -> bool:
        return self.pvalues is not None

    @property
    def has_effects(self) -> bool:
        return "effect" in self.roles or "fold_change" in self.roles

    @property
    def gives_z(self) -> bool:
        if self.has_pvalues:
            return self.has_effects or "statistic" in self.roles
        return any(scale in self.roles for scale in SCORE_SCALES)


def contrasts_in(table: pd.DataFrame, stated: Mapping[str, int], source: str) -> dict[str, ContrastColumns]:
    """The contrasts by the label on their columns, as in "logFC_A" and "pvalue_A"; a lone one is "".

    `stated` has the columns that the user named. Nothing comes back if no columns add up to a z-score.
    """
    tool = tool_of({*map(column_key, table.columns), *(bare for it in table for _, bare in _readings(it))})
    offers = _offers(table, tool, source)
    known = {label: _likeliest(table, own, tool, stated) for label, own in offers.items()}
    known = {label: columns for label, columns in known.items() if column_key(label) not in _NO_CONTRAST}
    found = {label: own for label, own in known.items() if own.gives_z and (own.has_effects or not label)}
    if stated.keys() - {"mean"}:
        known = found = {"": _meant(found, known[""], stated)}
    known = {label: _with_stated(own, stated) for label, own in known.items()}
    named = {at for label in found for at in (*known[label].roles.values(), *offers[label]["effect"])}
    spare = [at for at in _looking_like(table, "effect") if at not in named]
    pvalues = _looking_like(table, "pvalue", "log10p")
    contrasts = {}
    for label, own in known.items():
        if label in found or (own.pvalues in pvalues and own.pvalues not in named):
            own = _with_own_effect(table, own, offers, spare, source)
            spare = [at for at in spare if at not in own.roles.values()]
            if own.gives_z and (own.has_effects or not label):
                contrasts[label] = own
    if len(contrasts) > 1:  # a test of all contrasts at once has no effect
        contrasts = {label: own for label, own in contrasts.items() if own.has_effects}
    contrasts = contrasts or {label: own for label, own in known.items() if _is_bare_estimate(table, own)}
    return contrasts if len(contrasts) != 1 else {"": contrasts.popitem()[1]}


def result_columns(table: pd.DataFrame) -> list[int]:
    return _looking_like(table, "effect", "pvalue", "log10p")


def name_unused(
    table: pd.DataFrame, contrasts: Collection[ContrastColumns], source: str, notes: Notes
) -> None:
    """A column that restates none of those in use may be a contrast that is lost, and so is a warning."""
    used = {at for contrast in contrasts for at in contrast.roles.values()}
    if unused := [at for at in result_columns(table) if at not in used]:
        is_lost = not any(contrast.stated for contrast in contrasts) and any(
            all(likeness(numbers(table, at), numbers(table, other)) < ALIKE for other in used)
            and not {column_key(label) for label, _ in _readings(table.columns[at])} & {*_NO_CONTRAST, "f"}
            for at in unused
        )
        message = (
            f"In {source}, the columns {listing(table.columns[unused])} look like results, and were not "
            f"used. To read them, name them with {hints.argument('columns')}."
        )
        notes.add("warning" if is_lost else "dropped", message, table.columns[unused])


def is_adjusted(name: object) -> bool:
    return any(_ADJUSTED.fullmatch(word) for word in [*words(name), column_key(name)])


def no_contrast(table: pd.DataFrame, stated: Mapping[str, int], source: str) -> InputError:
    """Says what the table lacks, and which of its columns may be that."""
    has = f"It has the columns {listing(table.columns, 12)}."
    offered = defaultdict(list, {role: [table.columns[at]] for role, at in stated.items()})
    for name in table.columns:
        for _, bare in _readings(name):
            if not is_adjusted(name):
                offered[KNOWN_NAMES[bare]].append(name)
    if pvalues := offered["pvalue"] or offered["log10p"]:
        signed = [name for name, column in table.items() if column.dtype.kind == "f" and column.min() < 0]
        example = {"effect": [*offered["effect"], *signed, "logFC"][0], "pvalue": pvalues[0]}
        return InputError(
            f"{source} has p-values but no one effect to give their direction. {has} "
            f"Name the two, as in {hints.argument('columns', example)}."
        )
    if any(map(is_adjusted, table.columns)):
        return InputError(
            f"{source} has adjusted p-values, which give no z-score, and no raw ones that pydes knows. "
            f"{has} Export the raw p-values too, or name them, as in "
            f"{hints.argument('columns', {'pvalue': 'p'})}."
        )
    return InputError(
        f"{source} has no p-values that pydes knows, and the scale of other values is never guessed. {has} "
        f"For a ranked list or a table of scores, state {hints.argument('columns', 'z')} or "
        f"{hints.argument('columns', 'signed_log10p')}. Otherwise name the columns, as in "
        f"{hints.argument('columns', {'effect': 'logFC', 'pvalue': 'p'})}. "
        f"Expression values go to {hints.name('pydes.score')} instead."
    )


def _readings(name: str) -> Iterator[tuple[str, str]]:
    """A column's name as a label and a known name. A short one, such as "t", must come first or last."""
    spans = [word.span() for word in re.finditer(r"[^\W_]+", name)][:20]
    runs = [(spans[first][0], spans[last - 1][1]) for first, last in combinations(range(len(spans) + 1), 2)]
    known = [(start, end) for start, end in runs if column_key(name[start:end]) in KNOWN_NAMES]
    for start, end in known:
        around = [re.sub(r"^[\W_]+|[\W_]+$", "", part) for part in (name[:start], name[end:])]
        is_longest = sum(first <= start and end <= last for first, last in known) == 1
        if is_longest and (end - start > 4 or not all(around)):
            yield " ".join(filter(None, around)), column_key(name[start:end])


def _offers(table: pd.DataFrame, tool: Tool, source: str) -> dict[str, _Offers]:
    """By label. A mean with no label serves them all."""
    offers: dict[str, _Offers] = defaultdict(lambda: defaultdict(list), {"": defaultdict(list)})
    readings = [(at, *reading) for at, name in enumerate(table.columns) for reading in _readings(name)]
    for at, label, bare in readings:
        if bare in tool.names(KNOWN_NAMES[bare]) and not _ADJUSTED.fullmatch(column_key(label)):
            offers[label][KNOWN_NAMES[bare]].append(at)
    bare_names = {(at, label): bare for at, label, bare in readings}
    for label, own in offers.items():
        for role, columns in own.items():
            columns.sort(key=lambda at: tool.names(role).index(bare_names[at, label]))
            require_column(table, table.columns[columns[0]], source)
        own["mean"] = own["mean"] or offers[""]["mean"]
    return offers


def _looking_like(table: pd.DataFrame, *roles: str) -> list[int]:
    """The columns whose names and values both fit one of the roles. P_1 may be a sample, and B is limma's."""

    def fits(role: str, at: int) -> bool:
        values, name = numbers(table, at).dropna(), table.columns[at]
        if role == "pvalue":
            return values.nunique() > 1 and values.between(0, 1).all()
        return values.nunique() > 1 and bool(values.min() < 0 or re.search("log|fold", column_key(name)))

    return [
        at
        for at, name in enumerate(table.columns)
        for role in {KNOWN_NAMES[bare] for _, bare in _readings(name) if bare != "b"}.intersection(roles)
        if (role == "effect" or not is_adjusted(name)) and fits(role, at)
    ]


def _likeliest(
    table: pd.DataFrame, offers: _Offers, tool: Tool, stated: Mapping[str, int]
) -> ContrastColumns:
    roles = {role: offers[role][0] for role in USUAL_NAMES if offers[role] and role != "statistic"}
    statistics = [at for at in offers["statistic"] if not _is_group_mean(table, at, roles | dict(stated))]
    statistics += offers["z"] if "pvalue" in roles else []  # it tells the direction, where no effect does
    offers["statistic"] = [] if tool.statistic == "unusable" else statistics
    if offers["statistic"]:
        roles["statistic"] = statistics[0]
    return ContrastColumns(roles, tool)


def _is_group_mean(table: pd.DataFrame, at: int, roles: Mapping[str, int]) -> bool:
    """A statistic's size follows the p-values. A group's mean follows the other group's instead."""
    values, pvalues = numbers(table, at), ContrastColumns(dict(roles), TOOLS[-1]).pvalues
    if not any(bare in _GROUP_INITIALS for _, bare in _readings(table.columns[at])) or (
        pvalues is not None and likeness(values.abs(), numbers(table, pvalues)) > ALIKE
    ):
        return False
    others = set(range(table.shape[1])) - {at, *(column for role, column in roles.items() if role != "mean")}
    return any(likeness(values, numbers(table, other)) > ALIKE for other in others)


def _with_own_effect(
    table: pd.DataFrame, contrast: ContrastColumns, offers: dict[str, _Offers], spare: list[int], source: str
) -> ContrastColumns:
    """Of several effects, the one that the p-values test, with the error and statistic that go with it."""
    roles, named, at = dict(contrast.roles), contrast.roles.get("effect"), contrast.pvalues
    rivals = next((own["effect"] for own in offers.values() if named in own["effect"]), [])
    candidates = [*rivals, *spare]
    if at is None or candidates in ([], [named]) or {"effect", "fold_change"} & set(contrast.stated):
        return contrast
    effect = own_effect(table, at, candidates)
    if effect is None and any(
        likeness(*(log_effect(table, i) for i in (named, it))) < SAME_TEST for it in rivals
    ):
        example = {"effect": table.columns[rivals[0]], "pvalue": table.columns[at]}
        raise InputError(
            f"{source} has the effects {listing(table.columns[rivals])}, and it is not clear which of them "
            f"{table.columns[at]!r} tests. Name the two, as in {hints.argument('columns', example)}."
        )
    if effect is None:
        return contrast
    beside = next(own for own in offers.values() if effect in own["effect"])
    end = min((other for other in beside["effect"] if other > effect), default=table.shape[1])
    own = {"effect": effect, "error": next((at for at in beside["error"] if effect < at < end), None)}
    tested = {
        column: likeness(numbers(table, column).abs(), numbers(table, at))
        for offered in offers.values()
        for column in offered["statistic"]
        if offered is beside or at in offered["pvalue"] + offered["log10p"]
    }
    own["statistic"] = next(
        (it for it in sorted(tested, key=tested.get)[::-1] if tested[it] > SAME_TEST), None
    )
    roles |= {role: column for role, column in own.items() if role not in contrast.stated}
    return contrast._replace(roles={role: column for role, column in roles.items() if column is not None})


def _is_bare_estimate(table: pd.DataFrame, contrast: ContrastColumns) -> bool:
    """An effect and its error stand alone if the user says so, or no column may be p-values of some kind."""
    roles = contrast.roles
    if "effect" not in roles or not {"error", "variance"} & roles.keys():
        return False
    error = numbers(table, roles["error"]) if "error" in roles else numbers(table, roles["variance"]) ** 0.5
    size = (numbers(table, roles["effect"]) / error).abs()
    return "effect" in contrast.stated or not any(
        is_adjusted(name)
        or (numbers(table, at).abs().max() <= 1 and likeness(size, numbers(table, at)) > ALIKE)
        for at, name in enumerate(table.columns)
        if at not in roles.values()
    )


def _meant(
    found: dict[str, ContrastColumns], unlabelled: ContrastColumns, stated: Mapping[str, int]
) -> ContrastColumns:
    """The contrast that the user's columns belong to, which supplies those that were not named."""
    tests = [stated[role] for role in USUAL_NAMES if role in stated and role != "mean"]
    for contrast in found.values():
        if tests[0] in contrast.roles.values():
            return contrast
    if not found:
        return unlabelled
    if len(found) == 1 and not ContrastColumns(dict(stated), unlabelled.tool).gives_z:
        return next(iter(found.values()))
    return unlabelled._replace(roles={role: at for role, at in unlabelled.roles.items() if role == "mean"})


def _with_stated(contrast: ContrastColumns, stated: Mapping[str, int]) -> ContrastColumns:
    """What the user stated beats what was found by name. Else a p-value beats a z-score."""
    roles = {role: at for role, at in contrast.roles.items() if at not in stated.values()} | dict(stated)
    for rivals in (("pvalue", "log10p", *SCORE_SCALES), ("effect", "fold_change")):
        ranked = sorted((role for role in rivals if role in roles), key=lambda role: role not in stated)
        roles = {role: at for role, at in roles.items() if role not in ranked[1:]}
    return contrast._replace(roles=roles, stated=tuple(stated))
