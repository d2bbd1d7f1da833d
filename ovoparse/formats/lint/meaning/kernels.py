"""Faults in the choice of a kernel or a task. Which parameters a kernel has, its class says."""

from collections.abc import Iterator, Sequence

from ovoparse.ast.vocabulary import GAMMA_WORDS, TASKS, UNSUPPORTED, Convention, Key, Role
from ovoparse.diagnostics.wording import listed
from ovoparse.formats import rules
from ovoparse.formats.lint.meaning.fault import Fault, or_rename
from ovoparse.formats.lint.meaning.tally import rule_sums
from ovoparse.formats.subject import kernel_parameters
from ovoparse.model.kernels import UserKernel, kernel_class
from ovoparse.syntax.grammar.ebnf import Ebnf


def unnamed_choices(ebnf: Ebnf) -> Iterator[Fault]:
    """As in `kernel: "linear" | rbf`, where nothing records the first choice."""
    yield from _check_choice(ebnf, Key.KERNEL, rules.KERNELS)
    yield from _check_choice(ebnf, Key.TASK, TASKS)


def _check_choice(ebnf: Ebnf, group: str, members: Sequence[str]) -> Iterator[Fault]:
    unsupported = [name for name in ebnf.names if name.startswith(UNSUPPORTED)]
    nb_named = rule_sums(ebnf, ebnf.body_of(group), dict.fromkeys([*members, *unsupported], 1))
    if 0 in nb_named:
        advice = f'give each choice its rule, such as `{members[1]}: "…"`; the rules are {listed(members, "and")}'
        yield Fault(group, f"{group} can be read without saying which {group} it is", advice)


def misused_kernels(ebnf: Ebnf) -> Iterator[Fault]:
    for kernel in _kernels_of(ebnf):
        # A user's function may take any parameter.
        if kernel != UserKernel.rule:
            yield from _foreign_parameters(ebnf, kernel)
        if kernel_class(kernel).is_lookup and Role.INDEX not in ebnf.names:
            yield Fault(kernel, f"the support vectors of a {kernel} kernel are rows with the one pair 0:n")
    if "factor" in ebnf.names and UserKernel.rule not in ebnf.names:
        yield Fault("factor", f"factor belongs to {UserKernel.rule}", "the factor of polynomial and sigmoid is gamma")


def _foreign_parameters(ebnf: Ebnf, kernel: str) -> Iterator[Fault]:
    own = list(kernel_class(kernel).rule_parameters())
    advice = f"it has {listed(own, 'and') or 'no parameters'}"
    for name in sorted(ebnf.names_in(kernel).intersection(rules.KERNEL_PARAMETERS)):
        if name not in own:
            yield Fault(name, f"the {kernel} kernel has no {name}", or_rename(advice, name), inside=kernel)


def missing_parameters(ebnf: Ebnf) -> Iterator[tuple[str, str]]:
    """Each kernel's rule with a parameter that it cannot do without, and that no file could give it."""
    has_auto_gamma = not ebnf.names.isdisjoint({Convention.GAMMA_DEFAULTS_TO_AUTO, *GAMMA_WORDS})
    for kernel in _kernels_of(ebnf):
        offered = {*kernel_parameters(ebnf, kernel), *(default.rule for default in ebnf.defaults.values())}
        if has_auto_gamma or (kernel_class(kernel).width and "sigma" in offered):
            offered.add("gamma")
        for name, declared in kernel_class(kernel).declared_parameters().items():
            if declared.default is None and name not in offered:
                yield kernel, name


def parameters_without_kernel(ebnf: Ebnf) -> list[str]:
    """A grammar that names no kernel is linear, and so would drop any parameter."""
    if _kernels_of(ebnf):
        return []
    declared = {name for kernel in rules.KERNELS for name in kernel_class(kernel).declared_parameters()} | {"sigma"}
    return sorted(declared & {*ebnf.names, *(default.rule for default in ebnf.defaults.values())})


def _kernels_of(ebnf: Ebnf) -> list[str]:
    return sorted(ebnf.names.intersection(rules.KERNELS))
