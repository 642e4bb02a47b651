"""Which column of a differential-expression table holds what, for each contrast that stands in it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import chain, combinations, product
from typing import NamedTuple

import pandas as pd

from pydes import hints
from pydes.errors import InputError, listing
from pydes.io.results.pairing import ALIKE, SAME_TEST, follows, likeness, log_effect, numbers, own_effect
from pydes.io.results.tools import KNOWN_NAMES, USUAL_NAMES, Tool, tool_of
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
    stated: Collection[str] = ()  # the roles whose columns the user named

    @property
    def pvalues(self) -> int | None:
        return self.roles.get("pvalue", self.roles.get("log10p"))

    @property
    def has_effects(self) -> bool:
        return "effect" in self.roles or "fold_change" in self.roles

    @property
    def gives_z(self) -> bool:
        if self.pvalues is not None:
            return self.has_effects or "statistic" in self.roles
        return any(scale in self.roles for scale in SCORE_SCALES)


def contrasts_in(table: pd.DataFrame, stated: Mapping[str, int], source: str) -> dict[str, ContrastColumns]:
    """The contrasts by the label on their columns, as in "logFC_A" and "pvalue_A"; a lone one is "".

    `stated` has the columns that the user named. Nothing comes back if no columns add up to a z-score.
    """
    names = table.columns
    tool = tool_of({*map(column_key, names), *(bare for name in names for _, bare in _readings(name))})
    offers = _offers(table, tool, source)
    for offered in offers.values():  # a mean with no label serves all contrasts
        offered["mean"] = offered["mean"] or offers[""]["mean"]
    known = {label: _likeliest(table, own, tool, stated) for label, own in offers.items()}
    found = {label: own for label, own in known.items() if own.gives_z and (own.has_effects or not label)}
    if stated.keys() - {"mean"}:
        known = found = {"": _meant(found, known[""], stated)}
    known = {label: _with_stated(own, stated) for label, own in known.items()}
    # Of the columns whose labels make no whole contrast, a p-value may yet find its effect by the numbers.
    named = {at for label in found for at in (*known[label].roles.values(), *offers[label]["effect"])}
    loose = {at: role for at, role in result_columns(table).items() if at not in named}
    contrasts = {}
    for label, own in known.items():
        if label in found or own.pvalues in loose:
            own = _with_own_effect(table, own, offers, [at for at in loose if loose[at] == "effect"], source)
            if own.gives_z and (own.has_effects or not label):
                contrasts[label] = own
                loose.pop(own.roles.get("effect", -1), None)
    if len(contrasts) > 1:  # a test of all contrasts at once has no effect
        contrasts = {label: own for label, own in contrasts.items() if own.has_effects}
    contrasts = contrasts or {label: own for label, own in known.items() if _is_bare_estimate(table, own)}
    return contrasts if len(contrasts) != 1 else {"": contrasts.popitem()[1]}


def result_columns(table: pd.DataFrame) -> dict[int, str]:
    """The role of each column that is an effect or raw p-values by both name and numbers, unlike P_1."""
    found = {}
    for at, name in enumerate(table.columns):
        for label, bare in _readings(name):
            role, values = KNOWN_NAMES[bare], numbers(table, at).dropna()
            is_signed = values.min() < 0 or re.search("log|fold", column_key(name))
            fits = {"effect": is_signed, "log10p": True, "pvalue": values.between(0, 1).all()}.get(role)
            is_other = bare == "b" or column_key(label) in _NO_CONTRAST  # limma's B is the log odds
            if fits and values.nunique() > 1 and not is_other and (role == "effect" or not is_adjusted(name)):
                found[at] = role
    return found


def name_unused(table: pd.DataFrame, read: Collection[ContrastColumns], source: str, notes: Notes) -> None:
    """A column that restates none of those in use may be a contrast that is lost, and so is a warning."""
    used = {at for contrast in read for at in contrast.roles.values()}
    unused = sorted({*result_columns(table), *_labelled_scores(table)} - used)
    # limma's F test is of all contrasts at once.
    doubted = (at for at in unused if column_key(table.columns[at]) != "fpvalue")
    is_lost = any(all(follows(table, at, other) < ALIKE for other in used) for at in doubted)
    message = (
        f"In {source}, the columns {listing(table.columns[unused])} look like results, and were not used. "
        f"To read them, name them with {hints.argument('columns')}."
    )
    is_warning = is_lost and not any(contrast.stated for contrast in read)
    notes.add_if_any("warning" if is_warning else "dropped", message, table.columns[unused])


def _labelled_scores(table: pd.DataFrame) -> Iterator[int]:
    """Columns such as "liver_zscore". With no label, a statistic is that of the test beside it."""
    for at, name in enumerate(table.columns):
        for label, bare in _readings(name):
            is_score = KNOWN_NAMES[bare] in ("statistic", *SCORE_SCALES) and bare not in _GROUP_INITIALS
            if is_score and column_key(label) not in ("", *_NO_CONTRAST) and numbers(table, at).min() < 0:
                yield at


def is_adjusted(name: object) -> bool:
    return any(_ADJUSTED.fullmatch(word) for word in [*words(name), column_key(name)])


def no_contrast(table: pd.DataFrame, stated: Mapping[str, int], source: str) -> InputError:
    """Says what the table lacks, and which of its columns may be that."""
    has = f"It has the columns {listing(table.columns, 12)}."
    roles = result_columns(table) | {at: role for role, at in stated.items()}
    if pvalues := [table.columns[at] for at, role in roles.items() if role in ("pvalue", "log10p")]:
        effects = [table.columns[at] for at, role in roles.items() if role == "effect"]
        signed = [name for name, column in table.items() if column.dtype.kind == "f" and column.min() < 0]
        example = {"effect": [*effects, *signed, "logFC"][0], "pvalue": pvalues[0]}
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
    """By label."""
    offers: dict[str, _Offers] = defaultdict(lambda: defaultdict(list), {"": defaultdict(list)})
    readings = [(at, *reading) for at, name in enumerate(table.columns) for reading in _readings(name)]
    for role in USUAL_NAMES:
        for name, (at, label, bare) in product(dict.fromkeys(tool.names(role)), readings):
            if (
                bare == name
                and (key := column_key(label)) not in _NO_CONTRAST
                and not _ADJUSTED.fullmatch(key)
            ):
                offers[label][role].append(require_column(table, table.columns[at], source))
    return offers


def _likeliest(table: pd.DataFrame, offers: _Offers, tool: Tool, stated: Mapping) -> ContrastColumns:
    roles = {role: offers[role][0] for role in USUAL_NAMES if offers[role] and role != "statistic"}
    given = ContrastColumns(roles | dict(stated), tool)
    statistics = [at for at in offers["statistic"] if not _is_group_mean(table, at, given)]
    statistics += offers["z"] if "pvalue" in roles else []  # it tells the direction, where no effect does
    offers["statistic"] = [] if tool.statistic == "unusable" else statistics
    return ContrastColumns({role: offers[role][0] for role in USUAL_NAMES if offers[role]}, tool)


def _is_group_mean(table: pd.DataFrame, at: int, contrast: ContrastColumns) -> bool:
    """A statistic's size follows the p-values. A group's mean follows the other group's instead."""
    is_initial = any(bare in _GROUP_INITIALS for _, bare in _readings(table.columns[at]))
    if not is_initial or (contrast.pvalues is not None and follows(table, at, contrast.pvalues) > ALIKE):
        return False
    others = set(range(table.shape[1])) - {at, *(at for role, at in contrast.roles.items() if role != "mean")}
    return any(likeness(numbers(table, at), numbers(table, other)) > ALIKE for other in others)


def _with_own_effect(
    table: pd.DataFrame, contrast: ContrastColumns, offers: dict[str, _Offers], spare: list[int], source: str
) -> ContrastColumns:
    """Of several effects, the one that the p-values test, with the error and statistic that go with it."""

    def beside(column: int | None, role: str) -> list[int]:
        return next((own[role] for own in offers.values() if column in [*chain(*own.values())]), [])

    named, pvalues = contrast.roles.get("effect"), contrast.pvalues
    rivals = beside(named, "effect")
    if pvalues is None or rivals + spare in ([], [named]) or {"effect", "fold_change"} & {*contrast.stated}:
        return contrast
    if (effect := own_effect(table, pvalues, rivals + spare)) is None:
        if all(likeness(log_effect(table, rivals[0]), log_effect(table, at)) > ALIKE for at in rivals[1:]):
            return contrast
        example = {"effect": table.columns[rivals[0]], "pvalue": table.columns[pvalues]}
        raise InputError(
            f"{source} has the effects {listing(table.columns[rivals])}, and it is not clear which of them "
            f"{example['pvalue']!r} tests. Name the two, as in {hints.argument('columns', example)}."
        )
    end = min((at for at in beside(effect, "effect") if at > effect), default=table.shape[1])
    errors = [at for at in beside(effect, "error") if effect < at < end]
    statistics = beside(pvalues, "statistic") + beside(effect, "statistic")
    statistics = [at for at in statistics if follows(table, at, pvalues) > SAME_TEST]
    statistics.sort(key=lambda at: -follows(table, at, pvalues))
    own = {"effect": [effect], "error": errors, "statistic": statistics}
    kept = {role: at for role, at in contrast.roles.items() if role not in own or role in contrast.stated}
    return contrast._replace(roles={role: columns[0] for role, columns in own.items() if columns} | kept)


def _is_bare_estimate(table: pd.DataFrame, contrast: ContrastColumns) -> bool:
    """An effect and its error stand alone if the user says so, or no column may be p-values of some kind."""
    roles = contrast.roles
    if "effect" not in roles or (error := roles.get("error", roles.get("variance"))) is None:
        return False
    size = numbers(table, roles["effect"]).abs() / numbers(table, error) ** (1 if "error" in roles else 0.5)
    others = (numbers(table, at) for at in range(table.shape[1]) if at not in roles.values())
    has_pvalues = any(values.abs().max() <= 1 and likeness(size, values) > ALIKE for values in others)
    return "effect" in contrast.stated or not (has_pvalues or any(map(is_adjusted, table.columns)))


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
