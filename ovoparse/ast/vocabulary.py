"""The rule names that mean something in a grammar. docs/vocabulary.md explains each.

Every member equals its rule's name as a string. The names of kernels and of their parameters are not here: each
kernel's class declares its own, in `model/kernels`.
"""

from collections.abc import Mapping
from enum import StrEnum, auto


class Count(StrEnum):
    """A number that a file declares, and that the checker holds against what the file has."""

    NB_INS = auto()
    NB_CLASSES = auto()
    NB_SVS = auto()
    NB_SVS_PLUS_ONE = auto()
    HIGHEST_INDEX = auto()
    NB_EXAMPLES = auto()
    NB_LABELS = auto()


class Task(StrEnum):
    """What a model's decision value is for."""

    CLASSIFICATION = auto()
    REGRESSION = auto()
    ONE_CLASS = auto()
    SCORE = auto()
    """A real value whose file does not say what it is for. No rule has this name."""


class Key(StrEnum):
    """What a file states once, besides its counts and its kernel's parameters."""

    TASK = auto()
    KERNEL = auto()
    BIAS = auto()


class GammaWord(StrEnum):
    """scikit-learn's words in place of a number for gamma. The rule of each is named `gamma_` and the word."""

    AUTO = auto()
    SCALE = auto()


class Role(StrEnum):
    """What a field is: one of the many numbers or names that stand in a list or a row."""

    COEFFICIENT = auto()
    VALUE = auto()
    INTERCEPT = auto()
    WEIGHT = auto()
    PROBABILITY_A = auto()
    PROBABILITY_B = auto()
    DENSITY_MARK = auto()
    NUMBER = auto()
    """One of several roles that stand side by side, so that only the counts can tell which."""
    BOUND = auto()
    TARGET_BOUND = auto()
    INPUT_MEAN = auto()
    INPUT_DEVIATION = auto()
    INPUT_SLOPE = auto()
    INPUT_SHIFT = auto()
    TARGET_MEAN = auto()
    TARGET_DEVIATION = auto()
    TARGET_SLOPE = auto()
    TARGET_SHIFT = auto()
    PREDICTION_FLOOR = auto()
    PREDICTION_CEILING = auto()
    INDEX = auto()
    TARGET = auto()
    LABEL = auto()
    CLASS_NAME = auto()
    CLASS_SIZE = auto()
    QID = auto()
    SID = auto()
    COST = auto()
    COMMENT = auto()
    KERNEL_ID = auto()
    LOW = auto()
    HIGH = auto()
    VECTOR_NUMBER = auto()
    VECTOR_ID = auto()
    CELL = auto()
    """A value of a row, whose text means what its declared column says."""
    COLUMN_NAME = auto()
    CATEGORY = auto()
    """One of the values that a nominal column is declared to have."""
    IGNORED = auto()
    """A number that the grammar skips on purpose."""


class RowKind(StrEnum):
    """A rule whose fields belong together."""

    SUPPORT_VECTOR = auto()
    WEIGHT_VECTOR = auto()
    EXAMPLE = auto()
    FEATURE_RANGE = auto()
    # For a format whose header chooses the syntax of its rows, and whose transformer makes that choice.
    DENSE_ROW = auto()
    SPARSE_ROW = auto()
    DELIMITED_DENSE_ROW = auto()
    DELIMITED_SPARSE_ROW = auto()


class MachineRule(StrEnum):
    """A block that is one decision function, and its own count of its coefficients."""

    MACHINE = auto()
    NB_TERMS = auto()


class ColumnKind(StrEnum):
    """A rule that declares a column."""

    NUMERIC = "numeric_column"
    NOMINAL = "nominal_column"
    TEXT = "text_column"


class Convention(StrEnum):
    """A rule that takes no text, and says how the format's numbers are meant."""

    INTERCEPT_SUBTRACTED = auto()
    ZERO_BASED = auto()
    INDEX_ZERO_ALLOWED = auto()
    INDICES_IN_ANY_ORDER = auto()
    COEFFICIENTS_BY_VECTOR = auto()
    WEIGHTS_BY_CLASS = auto()
    WEIGHTS_FOR_BOTH_CLASSES = auto()
    HIGHEST_SCORE_WINS = auto()
    LOGISTIC = auto()
    TWO_CLASSES_REVERSED = auto()
    POSITIVE_FAVOURS_SECOND = auto()
    POSITIVE_FAVOURS_FIRST = auto()
    ZERO_FAVOURS_POSITIVE = auto()
    GAMMA_DEFAULTS_TO_AUTO = auto()
    GAMMA_MAY_DEFAULT_TO_ONE = auto()
    NEGATIVE_GAMMA_ALLOWED = auto()
    FRACTIONAL_DEGREE_ALLOWED = auto()
    NO_IDLE_KERNEL_PARAMETERS = auto()
    EMPTY_CLASSES_ALLOWED = auto()
    AT_LEAST_TWO_INPUTS = auto()
    NUMERIC_CLASS_NAMES = auto()
    BIAS_IS_AN_INPUT = auto()
    COUNTS_REQUIRED = auto()
    COUNTS_ARE_ADVISORY = auto()
    EXTRA_FEATURES_ALLOWED = auto()
    NO_EMPTY_LINES = auto()
    NO_COMMENTS = auto()
    VECTORS_ARE_SCALED = auto()
    VECTORS_ARE_UNSCALED = auto()
    VOCABULARY_2 = auto()


TASKS = (Task.CLASSIFICATION, Task.REGRESSION, Task.ONE_CLASS)
"""Those that a file can state."""

GAMMA_WORDS: Mapping[str, GammaWord] = {f"gamma_{word}": word for word in GammaWord}

LISTS: Mapping[str, Role | RowKind] = {
    "class_names": Role.CLASS_NAME,
    "class_sizes": Role.CLASS_SIZE,
    "coefficients": Role.COEFFICIENT,
    "intercepts": Role.INTERCEPT,
    "weights": Role.WEIGHT,
    "probabilities_a": Role.PROBABILITY_A,
    "probabilities_b": Role.PROBABILITY_B,
    "density_marks": Role.DENSITY_MARK,
    "vector_numbers": Role.VECTOR_NUMBER,
    "support_vectors": RowKind.SUPPORT_VECTOR,
}
"""The optional rules around a keyword and its items, with what the items are."""

FIELDS_OF_MACHINE = (Role.COEFFICIENT, Role.INTERCEPT, Role.VECTOR_NUMBER, Role.VECTOR_ID, Role.CLASS_NAME)
"""Inside a `machine` and outside its rows, these are the machine's own."""
MISSING = "missing"
"""The rule, inside `cell`, of the texts that stand for a missing value."""

UNSUPPORTED = "unsupported_"
"""A rule whose name starts so gives one error, which quotes the rest of its name."""

MINUS = "minus"
"""The rule around a sign that stands apart. It negates the next number."""

INPUT_SCALING = (Role.INPUT_MEAN, Role.INPUT_DEVIATION, Role.INPUT_SHIFT, Role.INPUT_SLOPE)
TARGET_SCALING = (Role.TARGET_MEAN, Role.TARGET_DEVIATION, Role.TARGET_SHIFT, Role.TARGET_SLOPE)
"""Each has the offset and the factor of (x − mean)/deviation, and then those of slope·x + shift."""
CLIPPING = (Role.PREDICTION_FLOOR, Role.PREDICTION_CEILING)
STATES_OF_VECTORS = (Convention.VECTORS_ARE_SCALED, Convention.VECTORS_ARE_UNSCALED)

SINCE_VERSION_2 = frozenset(
    {
        "machine",
        "nb_terms",
        "vector_number",
        "vector_numbers",
        "vector_id",
        "ignored",
        "minus",
        "chi_squared",
        "intersection",
        "laplacian",
        "sigma",
        *INPUT_SCALING,
        *TARGET_SCALING,
        *CLIPPING,
        *STATES_OF_VECTORS,
        Role.CELL,
        Role.COLUMN_NAME,
        Role.CATEGORY,
        *ColumnKind,
        MISSING,
    }
)
"""The names that mean something only beside `vocabulary_2`, since an older grammar may use them for its own ends."""

# ---- The words that messages use

COUNTS: Mapping[str, str] = {
    Count.NB_INS: "the number of inputs",
    Count.NB_CLASSES: "the number of classes",
    Count.NB_SVS: "the number of support vectors",
    Count.NB_SVS_PLUS_ONE: "the number of support vectors plus 1",
    Count.HIGHEST_INDEX: "the highest feature index",
    Count.NB_EXAMPLES: "the number of examples",
    Count.NB_LABELS: "the number of labels",
}

NOUNS: Mapping[str, str] = {
    Role.COEFFICIENT: "dual coefficient",
    Role.VALUE: "value",
    Role.INTERCEPT: "intercept",
    Role.WEIGHT: "weight",
    Role.PROBABILITY_A: "probability slope",
    Role.PROBABILITY_B: "probability offset",
    Role.DENSITY_MARK: "density mark",
    Role.NUMBER: "number",
    Role.VECTOR_NUMBER: "vector number",
    Role.BOUND: "bound",
    Role.TARGET_BOUND: "target bound",
    Role.INPUT_MEAN: "input mean",
    Role.INPUT_DEVIATION: "input deviation",
    Role.INPUT_SLOPE: "input slope",
    Role.INPUT_SHIFT: "input shift",
    Role.TARGET_MEAN: "target mean",
    Role.TARGET_DEVIATION: "target deviation",
    Role.TARGET_SLOPE: "target slope",
    Role.TARGET_SHIFT: "target shift",
    Role.PREDICTION_FLOOR: "prediction floor",
    Role.PREDICTION_CEILING: "prediction ceiling",
}
"""Of the roles whose numbers may stand free, outside rows."""

ROWS: Mapping[str, str] = {
    RowKind.SUPPORT_VECTOR: "support vector",
    RowKind.WEIGHT_VECTOR: "weight vector",
    RowKind.EXAMPLE: "example",
    RowKind.FEATURE_RANGE: "range",
    RowKind.DENSE_ROW: "example",
    RowKind.SPARSE_ROW: "example",
    RowKind.DELIMITED_DENSE_ROW: "example",
    RowKind.DELIMITED_SPARSE_ROW: "example",
}
