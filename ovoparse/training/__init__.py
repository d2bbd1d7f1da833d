"""Carries out mySVM's parameter files, with LIBSVM as the solver."""

from ovoparse.training.outcome import Training
from ovoparse.training.run import train

__all__ = ["Training", "train"]
