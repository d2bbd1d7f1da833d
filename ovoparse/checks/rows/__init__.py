"""The single checks on rows, which `checks.tables.TableCheck` runs on each block of a table."""
