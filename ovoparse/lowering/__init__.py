"""From a checked AST to a Model, a Dataset or Ranges, and from a model's number back to its place.

Lowering reports nothing: it may be given only what the checks have passed. It is where a format's conventions end,
so that the evaluator sees every model in one form.
"""
