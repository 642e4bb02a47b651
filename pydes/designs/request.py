"""What the user asked to compare, and the model that this means for each data set."""

from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple, Self

import pandas as pd

from pydes import hints
from pydes.designs.contrasts import (
    Combination,
    Contrast,
    Contrasts,
    Groups,
    how_to_write,
    parse_contrasts,
    several,
)
from pydes.designs.formula import Formula, as_formula, is_formula, sheet_column, sheet_columns
from pydes.designs.variables import Variable
from pydes.errors import InputError, listing
from pydes.notes import Notes
from pydes.spelling import column_key

GROUP = " group"  # the column that is 1/2 in the test group and -1/2 in the reference. No sheet's is so named


class Model(NamedTuple):
    """What is fitted to each study of one data set, for one contrast.

    Attributes
    ----------
    origin
        "covariates" where the formula was put together from them and the contrast, "design" where the call
        states it, and "object" where the data set brought it along.
    roles
        The sheet's columns of studies, pairs, replicates and blocks, where there are any.
    two_groups
        Whether only the contrast's two groups are fitted, with a donor's samples in one group as one.
    """

    contrast: Contrast
    formula: Formula
    origin: str
    roles: dict[str, str]
    two_groups: bool

    @property
    def compared(self) -> list[Variable]:
        """The variables that are made from the column of the contrast's groups."""
        if not isinstance(self.contrast, Groups):
            return []
        column = self.contrast.column
        if self.origin == "covariates":
            return [Variable(column, (GROUP,))]
        return [variable for variable in self.formula.variables if is_made_from(variable, column)]

    def unadjusted(self) -> Self:
        """The two groups alone."""
        plain = self._replace(origin="covariates")
        return plain._replace(formula=Formula(((), tuple(plain.compared))))


@dataclass(frozen=True)
class Request:
    """The contrasts, terms and columns that the user named.

    Attributes
    ----------
    covariates, design
        If both are None, each data set's own design is used.
    roles
        The columns of studies, pairs, replicates and blocks, where they were named.
    named_covariates
        The covariates, if they were given as a list of columns.
    two_groups
        Whether the analysis can use nothing but two groups, whatever an object's design holds.
    """

    contrasts: tuple[Contrast, ...]
    covariates: Formula | None = None
    design: Formula | None = None
    roles: dict[str, str] = field(default_factory=dict)
    named_covariates: list[str] | None = None
    two_groups: bool = False

    @classmethod
    def parse(
        cls,
        contrast: Contrasts,
        covariates: object = (),
        design: object = None,
        *,
        two_groups_for: str = "",
        **roles: str | None,
    ) -> Self:
        """`two_groups_for` names the analysis that can only compare two groups, if this is one."""
        if design is not None and covariates is not None:
            raise InputError(
                f"{hints.argument('design')} states the whole model. "
                f"Add the covariates to it, and leave out {hints.argument('covariates')}."
            )
        terms, names = _covariates(covariates)
        stated = None if design is None else as_formula(design, "design")
        blocks = [
            name for name in (roles.get("block"), (stated or terms or Formula()).block) if name is not None
        ]
        if len(set(map(column_key, blocks))) > 1:
            raise InputError(f"A model has one block, but this one has {listing(blocks)}. Leave one out.")
        roles["block"] = next(iter(blocks), None)
        named = {role: name for role, name in roles.items() if name is not None}
        request = cls(parse_contrasts(contrast), terms, stated, named, names, bool(two_groups_for))
        for role, name in request.columns():
            if not isinstance(name, str):
                raise InputError(
                    f"{role} must be the name of a sample-sheet column, not {hints.literal(name)}."
                )
        if "pair" in named and "block" in named:
            raise InputError(
                f"Give one of {hints.argument('pair')}, which compares only within each donor, and "
                f"{hints.argument('block')}, which compares between donors too."
            )
        are_groups = all(isinstance(contrast, Groups) for contrast in request.contrasts)
        if two_groups_for and (stated or "block" in named or not are_groups):
            raise InputError(
                f"{two_groups_for} compares two groups, so it needs a column, a test level and a reference "
                f"level as its contrast. It takes no {hints.argument('design')} or "
                f"{hints.argument('block')}."
            )
        return request

    @property
    def formula(self) -> Formula:
        return self.design or self.covariates or Formula()

    def columns(self) -> list[tuple[str, str]]:
        """Each role that is filled, with its column's name."""
        compared = [("contrast", groups.column) for groups in self.contrasts if isinstance(groups, Groups)]
        role = "a term of the design" if self.design else "covariate"
        return [*compared, *self.roles.items(), *((role, name) for name in self.formula.columns)]

    def column_names(self) -> list[str]:
        written = [contrast.written for contrast in self.contrasts if isinstance(contrast, Combination)]
        return [name for _, name in self.columns()] + [text for text in written if isinstance(text, str)]

    def options(self) -> dict[str, Any]:
        """As a result records them."""
        contrasts = {contrast.name: contrast.as_option() for contrast in self.contrasts}
        named = {role: self.roles.get(role) for role in ("study", "pair", "replicate", "block")}
        covariates = self.covariates and str(self.covariates)
        return {
            "contrast": contrasts.get("", contrasts),
            **named,
            "covariates": covariates if self.named_covariates is None else self.named_covariates,
            "design": self.design and str(self.design),
        }

    def models(
        self, sheet: pd.DataFrame, own_design: str | None, own_roles: dict[str, str], label: str, notes: Notes
    ) -> list[Model]:
        """One for each contrast. What the call says takes the place of what the data set brings along."""
        own = self._own_formula(own_design, sheet, label, notes)
        roles = own_roles | ({"block": own.block} if own and own.block else {}) | self.roles
        if "pair" in roles or self.two_groups:
            roles.pop("block", None)
        models = []
        for contrast in self.contrasts:
            origin = "design" if self.design else "object" if own else "covariates"
            model = Model(contrast, self.design or own or Formula(), origin, roles, False)
            if isinstance(contrast, Groups):
                pairs_up = origin == "object" and (self.two_groups or "pair" in roles or "replicate" in roles)
                is_study = column_key(roles.get("study")) == column_key(contrast.column)
                model = model._replace(two_groups=origin == "covariates" or pairs_up or is_study)
            if origin == "covariates":
                model = model._replace(formula=self._with_contrast(model, sheet))
            models.append(model)
        return models

    def _with_contrast(self, model: Model, sheet: pd.DataFrame) -> Formula:
        """The intercept, the covariates that this sheet has, and the contrast's own variable."""
        contrast, formula = model.contrast, self.formula
        if isinstance(contrast, Groups):
            column, variable = contrast.column, model.compared[0]
        elif isinstance(contrast.written, str) and sheet_column(sheet, contrast.written) is not None:
            column, variable = contrast.written, Variable.of_column(contrast.written)
        else:
            columns = listing(sheet.columns, 20) or "none"
            raise InputError(f"{how_to_write(contrast.written)} The sample sheet's columns: {columns}.")
        terms = [term for term in formula.terms if all(_is_in(sheet, part) for part in term)]
        if self.named_covariates is None:  # a formula may name the contrast too
            restates = is_made_from if isinstance(contrast, Groups) else _is_column
            terms = [tuple(variable if restates(part, column) else part for part in term) for term in terms]
        return formula.with_terms([(), *terms, (variable,)])

    def _own_formula(
        self, design: str | None, sheet: pd.DataFrame, label: str, notes: Notes
    ) -> Formula | None:
        if design is None:
            return None
        if self.design or self.covariates:
            message = "The model of the call takes the place of the object's own design."
            notes.add_if_any("assumed", message, self.formula.variables and [design], study=label)
            return None
        advice = f"State the model with {hints.argument('design')} or {hints.argument('covariates')}."
        try:
            own = Formula.parse(design)
        except InputError:
            raise InputError(f"The object's design, {design}, cannot be read. {advice}") from None
        if lacking := [part.name for part in own.variables if not _is_in(sheet, part)]:
            raise InputError(
                f"The object's design does not fit its samples, which have no {listing(lacking)}. "
                f"Samples or columns may have been removed since it was made. {advice}"
            )
        if own.block:
            message = (
                f"The random effect of {own.block!r} is fitted as a block, with one correlation for all "
                f"genes. For a fixed effect, name it in {hints.argument('covariates')}."
            )
            notes.add("warning", message, study=label)
        elif not own.variables:  # as DESeq2's ~ 1, which stands for no design yet
            return None
        notes.add("assumed", "The model is the object's own design.", study=label)
        return own


def is_made_from(variable: Variable, column: str | None) -> bool:
    return column is not None and set(map(column_key, variable.columns)) == {column_key(column)}


def _is_column(variable: Variable, column: str) -> bool:
    return is_made_from(variable, column) and not variable.code


def _is_in(sheet: pd.DataFrame, variable: Variable) -> bool:
    return all(sheet_columns(sheet, column) for column in variable.columns)


def _covariates(given: object) -> tuple[Formula | None, list[str] | None]:
    """The terms, and the names of their columns if that is how they were given."""
    if given is None:
        return None, None
    if isinstance(given, Formula) or getattr(given, "ndim", 0) == 2:
        return as_formula(given, "covariates"), None
    names = several(given)
    if len(names) == 1 and is_formula(names[0]):
        return Formula.parse(names[0]), None
    if len(names) > 1 and all(isinstance(value, Real) for value in names):  # one covariate's values
        return as_formula(pd.DataFrame(given if isinstance(given, pd.Series) else names), "covariates"), None
    if not all(isinstance(name, str) for name in names):
        raise InputError(f"{hints.parameter('covariates')} must be names of columns, a formula or a table.")
    return Formula.of_columns(names), names
