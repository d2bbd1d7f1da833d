"""Formats that are nothing but a grammar, each with a writer that knows nothing of ovoparse."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, SVR, LinearSVC, OneClassSVM

from tests.support import blobs, numbers, pairs

SHARED = "\n%import ovoparse (NUMBER, INTEGER, NAME, WORD, BLANKS, WHITE_SPACE, _NL, value, pair, times)\n"
LINES, FREE = SHARED + "%ignore BLANKS\n", SHARED + "%ignore WHITE_SPACE\n"
NAMES = np.array(["ant", "bee", "cat"])


@dataclass(frozen=True)
class Invented:
    grammar: str
    estimator: object
    write: Callable[..., str]
    classes: int = 3

    def trained(self, rows=60, width=4):
        """The estimator, its examples and its file."""
        X, y = blobs(3, self.classes, rows, width, spread=1.5 / (width / 4) ** 0.5)
        estimator = self.estimator.fit(X, X[:, 0] * X[:, 1] if isinstance(self.estimator, SVR) else NAMES[y])
        return estimator, X, self.write(estimator)


def saved(folder, grammar, name="mine.lark"):
    (folder / name).write_text(grammar)
    return folder / name


def svc(**parameters):
    return SVC(decision_function_shape="ovo", **{"gamma": 0.3, **parameters})


def joined(values, mark=", "):
    return numbers(values).replace(" ", mark)


def vectors(m):
    """Each support vector's class, coefficients and values. Of two classes the first gets the plus sign."""
    sign = -1 if len(m.classes_) == 2 else 1
    return list(zip(np.repeat(m.classes_, m.n_support_), sign * m.dual_coef_.T, m.support_vectors_, strict=True))


def lines(*parts):
    return "".join(f"{line}\n" for part in parts for line in ([part] if isinstance(part, str) else part))


INVENTED = {
    "keys-and-aliases": Invented(
        r"""
start: "[svm]" _NL (_setting _NL)* "[vectors]" _NL support_vector*
_setting: nb_ins | nb_svs | kernel | gamma | degree | coef0 | class_names | class_sizes | intercepts | author
nb_ins: "dim" "=" INTEGER
nb_svs: "count" "=" INTEGER
?kernel: "kernel" "=" "dot" -> linear
       | "kernel" "=" "gauss"i -> rbf
       | "kernel" "=" "poly" -> polynomial
gamma: "g" "=" NUMBER
degree: "d" "=" /[0-9]+/
coef0: "r" "=" NUMBER
class_names: "classes" "=" class_name ("," class_name)*
class_sizes: "sizes" "=" class_size ("," class_size)*
intercepts: "b" "=" intercept ("," intercept)*
author: "author" "=" /[^\n]+/
class_name: NAME
class_size: INTEGER
intercept: NUMBER
support_vector: value (";" value)* "|" coefficient (";" coefficient)* _NL
?coefficient: NUMBER
"""
        + LINES,
        svc(kernel="poly", degree=2, coef0=1.5),
        lambda m: lines(
            f"[svm]\nauthor=the lab\nkernel=poly\nd=2\ng=0.3\nr = 1.5\ndim={m.n_features_in_}\ncount={len(m.support_)}",
            f"classes={','.join(m.classes_)}\nsizes={','.join(map(str, m.n_support_))}\nb={joined(m.intercept_, ',')}",
            "[vectors]",
            (f"{joined(x, ';')}|{joined(a, ';')}" for _, a, x in vectors(m)),
        ),
    ),
    "json": Invented(
        r"""
start: "{" _member ("," _member)* "}"
_member: rbf | class_names | class_sizes | intercepts | coefficients | support_vectors
rbf: "\"gamma\"" ":" gamma
class_names: "\"classes\"" ":" _list{class_name}
class_sizes: "\"n_support\"" ":" _list{class_size}
intercepts: "\"intercept\"" ":" _list{intercept}
coefficients: "\"dual_coef\"" ":" "[" _list{coefficient} ("," _list{coefficient})* "]"
support_vectors: "\"vectors\"" ":" _list{support_vector}
support_vector: _list{value}
_list{item}: "[" item ("," item)* "]"
gamma: SIGNED_NUMBER
class_name: ESCAPED_STRING
class_size: INT
intercept: SIGNED_NUMBER
coefficient: SIGNED_NUMBER
value: SIGNED_NUMBER
%import common (SIGNED_NUMBER, INT, ESCAPED_STRING, WS)
%ignore WS
""",
        svc(),
        lambda m: lines(
            f'{{"gamma": 0.3, "classes": ["ant", "bee", "cat"], "n_support": {m.n_support_.tolist()},',
            f' "dual_coef": {m.dual_coef_.tolist()},\n "intercept": {m.intercept_.tolist()},\n "vectors": [',
            ",\n".join(f"  [{joined(x)}]" for x in m.support_vectors_) + "]}",
        ),
    ),
    "xml-regression": Invented(
        r"""
start: "<svr" "gamma" "=" "\"" rbf "\"" "rho" "=" "\"" intercept "\"" ">" _NL support_vector+ "</svr>" _NL _rules
_rules: regression intercept_subtracted
rbf: gamma
gamma: NUMBER
intercept: NUMBER
support_vector: "<sv" "alpha" "=" "\"" coefficient "\"" ">" value+ "</sv>" _NL
coefficient: NUMBER
%import ovoparse (regression, intercept_subtracted)
"""
        + LINES,
        SVR(gamma=0.3),
        lambda m: lines(
            f'<svr gamma="0.3" rho="{numbers(-m.intercept_)}">',
            (
                f'  <sv alpha="{numbers(a)}">{numbers(x)}</sv>'
                for a, x in zip(m.dual_coef_[0], m.support_vectors_, strict=True)
            ),
            "</svr>",
        ),
    ),
    "class-on-each-line": Invented(
        r"""
start: zero_based rbf intercepts support_vector+
rbf: "gaussian" gamma NEWLINE
gamma: NUMBER
intercepts: "offsets" intercept+ NEWLINE
intercept: NUMBER
support_vector: class_name coefficient+ (index "=" value)* NEWLINE
class_name: CNAME
coefficient: NUMBER
%import common (CNAME, NEWLINE, WS_INLINE)
%import ovoparse (NUMBER, index, value, zero_based)
%ignore WS_INLINE
""",
        svc(),
        lambda m: lines(
            f"gaussian 0.3\noffsets {numbers(m.intercept_)}",
            (f"{name} {numbers(a)} {pairs(x, 0).replace(':', '=')}" for name, a, x in vectors(m)),
        ),
    ),
    "classes-listed-and-on-each-line": Invented(
        r"""
start: class_names _NL intercepts _NL support_vector+
class_names: "classes:" class_name+
intercepts: "offsets:" intercept+
intercept: NUMBER
support_vector: "(" value+ ")" coefficient+ "@" class_name _NL
class_name: /[a-z]+/
coefficient: NUMBER
"""
        + LINES,
        svc(kernel="linear"),
        lambda m: lines(
            f"classes: ant bee cat\noffsets: {numbers(m.intercept_)}",
            (f"({numbers(x)}) {numbers(a)} @{name}" for name, a, x in vectors(m)),
        ),
    ),
    "coefficient-last": Invented(
        r"""
start: class_name "vs" class_name _NL sigmoid intercept _NL support_vector+
sigmoid: "tanh" gamma coef0 _NL
class_name: WORD
gamma: NUMBER
coef0: NUMBER
intercept: NUMBER
support_vector: value+ coefficient _NL
coefficient: NUMBER
"""
        + LINES,
        svc(kernel="sigmoid", gamma=0.01, coef0=-0.5),
        lambda m: lines(
            f"ant vs bee\ntanh 0.01 -0.5\n{numbers(-m.intercept_)}",
            (f"{numbers(x)} {numbers(a)}" for _, a, x in vectors(m)),
        ),
        classes=2,
    ),
    "commas-throughout": Invented(
        r"""
start: "rbf" "," rbf _NL class_line+ intercepts _NL support_vector+
rbf: gamma
gamma: NUMBER
class_line: "class" "," class_name "," class_size _NL
class_name: NAME
class_size: INTEGER
intercepts: "b" ("," intercept)+
intercept: NUMBER
support_vector: number ("," number)* _NL
number: NUMBER
"""
        + LINES,
        svc(),
        lambda m: lines(
            "rbf,0.3",
            (f"class,{name},{size}" for name, size in zip(m.classes_, m.n_support_, strict=True)),
            f"b,{joined(m.intercept_, ',')}",
            (joined([*a, *x], ",") for _, a, x in vectors(m)),
        ),
    ),
    "counted-one-class": Invented(
        r"""
start: one_class nb_svs nb_ins rbf intercept times{support_vector, nb_svs} "END"
one_class: "NOVELTY"
nb_svs: INTEGER
nb_ins: INTEGER
rbf: gamma
gamma: NUMBER
intercept: NUMBER
support_vector: coefficient times{value, nb_ins}
coefficient: NUMBER
"""
        + FREE,
        OneClassSVM(gamma=0.3),
        lambda m: lines(
            f"NOVELTY {len(m.support_)} {m.n_features_in_}\n0.3 {numbers(m.intercept_)}",
            (f"{numbers(a)}\n{numbers(x)}" for a, x in zip(m.dual_coef_[0], m.support_vectors_, strict=True)),
            "END",
        ),
    ),
    "blocks-with-decimal-commas": Invented(
        r"""
start: "KLASSEN" (class_name class_size)+ "λ" rbf coefficients vectors intercepts coefficients_by_vector
class_name: /[a-z]+/
class_size: INTEGER
rbf: gamma
gamma: NUMBER_OR_COMMA
coefficients: "ALPHA" coefficient+
vectors: "VEKTOREN" value+
intercepts: "B" intercept+
coefficient: NUMBER_OR_COMMA
value: NUMBER_OR_COMMA
intercept: NUMBER_OR_COMMA
%import ovoparse (NUMBER_OR_COMMA, INTEGER, WHITE_SPACE, coefficients_by_vector)
%ignore WHITE_SPACE
""",
        svc(),
        lambda m: lines(
            "KLASSEN",
            (f"{name} {size}" for name, size in zip(m.classes_, m.n_support_, strict=True)),
            "λ 0.3\nALPHA",
            numbers(m.dual_coef_.T),
            "VEKTOREN",
            map(numbers, m.support_vectors_),
            f"B {numbers(m.intercept_)}",
        ).replace(".", ","),
    ),
    "pairs-counted-on-their-line": Invented(
        r"""
start: "linear" class_name class_name intercept _NL support_vector+
class_name: NAME
intercept: NUMBER
support_vector: length coefficient times{pair, length} _NL
length: INTEGER
coefficient: NUMBER
"""
        + LINES,
        svc(kernel="linear"),
        lambda m: lines(
            f"linear ant bee {numbers(-m.intercept_)}",
            (f"{np.count_nonzero(x)} {numbers(a)} {pairs(x)}" for _, a, x in vectors(m)),
        ),
        classes=2,
    ),
    "a-line-of-weights-a-class": Invented(
        r"""
start: "one-vs-rest" _NL weight_vector+
weight_vector: class_name ":" value+ intercept _NL
class_name: NAME
intercept: NUMBER
"""
        + LINES,
        LinearSVC(),
        lambda m: lines(
            "one-vs-rest",
            (f"{name}: {numbers([*w, b])}" for name, w, b in zip(m.classes_, m.coef_, m.intercept_, strict=True)),
        ),
    ),
    "sparse-weights": Invented(
        r"""
start: weight_vector+
weight_vector: "class" class_name "offset" intercept "{" pair ("," pair)* "}" _NL
class_name: NAME
intercept: NUMBER
"""
        + LINES,
        LinearSVC(),
        lambda m: lines(
            f"class {name} offset {numbers(b)} {{{pairs(w).replace(' ', ', ')}}}"
            for name, w, b in zip(m.classes_, m.coef_, m.intercept_, strict=True)
        ),
    ),
    "formula": Invented(
        r"""
start: logistic "P" "(" class_name "," "not" class_name ")" "~" "[" weight ("," weight)* "]" "*" "x" "plus" intercept
class_name: NAME
weight: NUMBER
intercept: NUMBER
%import ovoparse (logistic)
"""
        + FREE,
        LogisticRegression(),
        lambda m: f"P(ant, not bee) ~ [{joined(-m.coef_)}] * x plus {numbers(-m.intercept_)}\n",
        classes=2,
    ),
}
