"""Plain functions from the AST to diagnostics, the step from a clean AST to a model, and the audits."""
