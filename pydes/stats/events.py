"""What counts as an event for a gene."""

from dataclasses import dataclass
from typing import TypeVar, get_args

from pydes import defaults, hints
from pydes.errors import InputError, require_choice, require_count

T = TypeVar("T")


@dataclass(frozen=True)
class Event:
    """Discordant is at least `min_each` studies up and as many down.

    The others need every study that measured the gene, and at least `min_agreeing` of them.
    For a study that stands `alone`, the event is any change.
    """

    name: str = defaults.EVENT
    min_each: int = defaults.MIN_EACH
    min_agreeing: int = 2
    alone: bool = False

    def __post_init__(self) -> None:
        require_choice("event", self.name, get_args(defaults.EventName))
        require_count("min_each", self.min_each)
        if self.min_each > 1 and self.name != "discordant":
            raise InputError(
                f"{hints.parameter('min_each')} applies to the event 'discordant' only, not to {self.name!r}."
            )

    @property
    def is_discordant(self) -> bool:
        return self.name == "discordant" and not self.alone

    @property
    def adjective(self) -> str:
        if self.alone:
            return "changed"
        return f"consistently {self.name}" if self.name in ("up", "down") else self.name

    @property
    def min_studies(self) -> int:
        """A gene measured in fewer studies cannot show the event."""
        if self.alone:
            return 1
        return 2 * self.min_each if self.is_discordant else max(self.min_agreeing, 2)

    def sides(self, up: T, down: T) -> list[T]:
        """Those of the two directions in which the studies may agree."""
        if self.alone:
            return [up, down]
        return {"discordant": [], "concordant": [up, down], "up": [up], "down": [down]}[self.name]
