"""From a checked AST to a Model, a Dataset or Ranges, and from a model's number back to its place."""
