"""Reports class sizes that do not add up to the support vectors, whether those are rows or free numbers."""

from dataclasses import replace

from ovoparse.ast import Count, Value
from ovoparse.checks.cardinality import Shape
from ovoparse.checks.miscounts import declarations, notes_besides, report_count
from ovoparse.checks.naming import class_title
from ovoparse.checks.signs import WrongSize
from ovoparse.diagnostics import Code, Report
from ovoparse.diagnostics.wording import counted


def report_sizes(shape: Shape, nb_vectors: int, culprit: WrongSize | None, report: Report) -> None:
    """The file has `nb_vectors`. The error goes on the `culprit`'s size, or else on all of them."""
    sizes, total = shape.node.class_sizes, shape.node.counts.get(Count.NB_SVS)
    found = f"there are {counted(nb_vectors, 'support vector')}"
    if sizes is None:
        declared = total or Value(shape.nb_svs or 0, shape.node.span, "nb_SVs")
        report_count(report, Code.SUPPORT_VECTOR_COUNT, declared, nb_vectors, found)
        return

    related = []
    if total and total.span.end and total.value == nb_vectors:
        related = declarations([total])
        found = f"{total.name} and the file's lines both say {nb_vectors:,}"
    summed = sum_of_sizes(shape, unnamed="the class sizes")

    if culprit and (size := sizes.items[shape.listed_order[culprit.number]]):
        evidence = "the other classes leave" if size.value > nb_vectors else "the coefficients' signs show"
        but = f"{evidence} {culprit.right_size:,}: {summed}, while {found}"
        named = replace(size, name=f"the size of {class_title(shape, culprit.number)}")
        report_count(report, Code.CLASS_SIZE, named, culprit.right_size, but, related=related)
        return
    # A list under a keyword is marked whole. Sizes between the names are marked one by one.
    if not sizes.name:
        related += notes_besides(sizes.span, declarations(sizes.items))
    report.add(Code.CLASS_SIZE, sizes.span, f"{summed}, but {found}", related=related)


def sum_of_sizes(shape: Shape, unnamed: str) -> str:
    """Such as "nr_sv sums to 12". `unnamed` is the plural that stands in where the sizes have no keyword."""
    sizes, summed = shape.node.class_sizes, sum(shape.class_sizes)
    if sizes and sizes.name:
        return f"{sizes.name} sums to {summed:,}"
    return f"{unnamed} sum to {summed:,}"
