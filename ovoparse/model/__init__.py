"""Models and data sets, and the one evaluator. Nothing here knows which format they came from."""

from ovoparse.model.dataset import Dataset
from ovoparse.model.index_base import IndexBaseWarning
from ovoparse.model.model import Model
from ovoparse.model.scaling import Ranges

__all__ = ["Dataset", "IndexBaseWarning", "Model", "Ranges"]
