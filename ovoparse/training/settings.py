"""mySVM's @parameters with their types, under the names that the code of training uses."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ovoparse.formats.mysvm.settings import Search, TaskWord


@dataclass(frozen=True)
class SearchPlan:
    mode: Search
    lowest: float
    highest: float
    step: float
    patience: int
    """The search stops after this many values that bring no gain. With 0 it never does."""

    @property
    def is_on(self) -> bool:
        return self.mode != Search.NONE


@dataclass(frozen=True)
class Settings:
    """Of each pair, `above` is for a value that is too high (mySVM's +), and `below` for one that is too low."""

    task: TaskWord
    C: float
    nu: float | None
    loss_above: float
    loss_below: float
    epsilon_above: float
    epsilon_below: float
    balances_cost: bool
    scales: bool
    search: SearchPlan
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
        search = SearchPlan(
            mode=Search(values["search_C"]),
            lowest=values["cmin"],
            highest=values["cmax"],
            step=values["cdelta"],
            patience=values["search_stop"],
        )
        return Settings(
            task=TaskWord(values["task"]),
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
        if self.task == TaskWord.REGRESSION:
            return True
        return self.task == TaskWord.PATTERN and self.nu is None

    @property
    def copies(self) -> int:
        """How many times the solver gets each row: twice where a regression weighs its two sides differently."""
        if self.task == TaskWord.REGRESSION and self.loss_above != self.loss_below:
            return 2
        return 1
