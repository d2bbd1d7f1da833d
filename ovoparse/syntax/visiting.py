"""Lark's Transformer, fit for trees of any depth. This module overrides methods that Lark does not document."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Generic, TypeVar

from lark import Discard, Transformer, Tree, v_args

from ovoparse.syntax.tree import Node, TreeToken

Result = TypeVar("Result")
RuleMethod = Callable[[Any, Node], object]


class TreeTransformer(Transformer[object, Result]):
    """Visits each rule after its children, from left to right.

    A grammar with left recursion gives a tree as deep as the file is long, so the walk keeps its own stack. Lark's
    `Transformer_NonRecursive` does that too, but miscounts the children once one has been discarded.
    """

    def _transform_tree(self, tree: Tree[object]) -> object:
        # For each rule that is open: the rule, its children still to visit, and the results of the others.
        stack: list[tuple[Tree[object], Iterator[object], list[object]]] = [(tree, iter(tree.children), [])]
        while True:
            rule, waiting, results = stack[-1]
            child = next(waiting, None)
            if isinstance(child, Tree):
                stack.append((child, iter(child.children), []))
                continue
            if child is None:
                stack.pop()
                result = self._visit_rule(rule, results)
                if not stack:
                    return result
            else:
                result = self._call_userfunc_token(child)  # type: ignore[no-untyped-call]
            if result is not Discard:
                stack[-1][2].append(result)

    def _visit_rule(self, rule: Tree[object], children: list[object]) -> object:
        return self._call_userfunc(rule, children)  # type: ignore[no-untyped-call]


class _SharedMethod(Generic[Result]):
    def __init__(self, method: Callable[[Any, Node], Result], names: Iterable[str]) -> None:
        self._method = method
        self._names = names

    def __set_name__(self, owner: type, own_name: str) -> None:
        setattr(owner, own_name, self._method)
        with_tree = v_args(tree=True)(self._method)
        for name in self._names:
            setattr(owner, name, with_tree)


def rules(*names: str) -> Callable[[Callable[[Any, Node], Result]], Callable[[Any, Node], Result]]:
    """Makes one method that of several rules, as `a = b = v_args(tree=True)(method)` would in the class's body."""
    return lambda method: _SharedMethod(method, names)  # type: ignore[return-value]


def flattened(children: Iterable[object]) -> Iterator[object]:
    """What the methods below a rule returned, in the file's order. Lists, and rules without a method, are opened."""
    stack = [iter(children)]
    while stack:
        for child in stack[-1]:
            if isinstance(child, Tree | list | tuple):
                stack.append(iter(child.children if isinstance(child, Tree) else child))
                break
            yield child
        else:
            stack.pop()


def tokens_in(children: Iterable[object]) -> list[TreeToken]:
    return [child for child in flattened(children) if isinstance(child, TreeToken)]
