"""mySVM's @parameters with their types, under the names that the code of training uses."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Goal(StrEnum):
    """mySVM's words for the three tasks."""

    PATTERN = "pattern"
    REGRESSION = "regression"
    DISTRIBUTION = "distribution"


class SearchMode(StrEnum):
    """How `search_C` goes from one C to the next, by the first letter of its word."""

    NONE = "n"
    ADD = "a"
    MULTIPLY = "m"
    GOLDEN_SECTION = "g"


@dataclass(frozen=True)
class Search:
    mode: SearchMode
    lowest: float
    highest: float
    step: float
    patience: int
    """The search stops after this many values that bring no gain. With 0 it never does."""

    @property
    def is_on(self) -> bool:
        return self.mode != SearchMode.NONE


@dataclass(frozen=True)
class Settings:
    """Of each pair, `above` is for a value that is too high (mySVM's +), and `below` for one that is too low."""

    goal: Goal
    C: float
    nu: float | None
    loss_above: float
    loss_below: float
    epsilon_above: float
    epsilon_below: float
    balances_cost: bool
    scales: bool
    search: Search
    nb_chunks: int
    """Of the cross-validation, or 0 if there is none."""
    window: int
    keeps_order: bool
    is_zero: float
    tolerance: float
    max_iterations: int
    cache_megabytes: int
    by_name: Mapping[str, Any]
    """All of them by mySVM's names, as `Model.parameters` has them."""

    @staticmethod
    def of(values: Mapping[str, Any]) -> "Settings":
        search = Search(
            mode=SearchMode(values["search_C"]),
            lowest=values["cmin"],
            highest=values["cmax"],
            step=values["cdelta"],
            patience=values["search_stop"],
        )
        return Settings(
            goal=Goal(values["task"]),
            C=values["C"],
            nu=values["nu"],
            loss_above=values["L+"],
            loss_below=values["L-"],
            epsilon_above=values["epsilon+"],
            epsilon_below=values["epsilon-"],
            balances_cost=values["balance_cost"],
            scales=values["scale"],
            search=search,
            nb_chunks=values["cross_validation"],
            window=values["cv_window"],
            keeps_order=values["cv_inorder"],
            is_zero=values["is_zero"],
            tolerance=values["convergence_epsilon"],
            max_iterations=values["max_iterations"],
            cache_megabytes=values["kernel_cache"],
            by_name=values,
        )

    @property
    def has_c(self) -> bool:
        """With nu, only a regression has a C besides."""
        if self.goal == Goal.REGRESSION:
            return True
        return self.goal == Goal.PATTERN and self.nu is None

    @property
    def copies(self) -> int:
        """How many times the solver gets each row: twice where a regression weighs its two sides differently."""
        if self.goal == Goal.REGRESSION and self.loss_above != self.loss_below:
            return 2
        return 1
