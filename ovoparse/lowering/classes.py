"""The classes of a model: their names in the model's order, and which of two is the positive one."""

from ovoparse.ast import Convention, Task
from ovoparse.checks.cardinality import Shape


def class_names(shape: Shape, task: Task) -> tuple[str, ...]:
    if task in (Task.REGRESSION, Task.SCORE):
        return ()
    if listing := shape.node.class_names:
        names = (listing.items[place] for place in shape.listed_order)
        return tuple(name.value for name in names if name)
    if shape.nb_classes == 2:
        return ("1", "-1")
    return tuple(str(number) for number in range(shape.nb_classes or 0))


def positive_class(shape: Shape) -> int:
    """Of two classes, the number of the one that a decision value above 0 favours. `Model.positive` keeps it."""
    if shape.nb_classes != 2:
        return 0
    if shape.layout:
        return shape.layout.positive
    conventions = shape.node.conventions
    # Where each class has its own score, the decision value is the first listed one's less the other's.
    has_two_scores = Convention.HIGHEST_SCORE_WINS in conventions and shape.has_weights
    says_second = shape.is_classifier and Convention.POSITIVE_FAVOURS_SECOND in conventions
    favours_second_listed = says_second and not has_two_scores
    is_listed_in_reverse = shape.listed_order == [1, 0]
    return int(favours_second_listed != is_listed_in_reverse)
