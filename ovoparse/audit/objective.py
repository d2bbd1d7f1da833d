"""What a file says about the problem that its model was trained on."""

from ovoparse.light_dataclass import light_dataclass


@light_dataclass
class Objective:
    """The ways in which training may differ from a C-SVM's, and with it the laws that the model obeys.

    The defaults are a C-SVM's, which is what a file that has no training settings is taken for.
    """

    has_free_intercept: bool = True
    """False if training held the intercept at 0."""
    has_learnt_margin: bool = False
    """Whether a nu set the margin, and the model was not scaled back to a margin of 1."""
    has_quadratic_loss: bool = False
    epsilon: float = 0.0
    """By how much a value may miss its target at no cost. Of two sides, the wider."""

    @property
    def has_hinge_loss(self) -> bool:
        """Whether the support vectors below their bound have y·f(s) = 1."""
        return not (self.has_learnt_margin or self.has_quadratic_loss or self.epsilon)
