"""Runs of rows. `run` reads one, with `lines` on the token path and `chunks` on the bulk path.

`plan` compiles a row rule for the bulk path in three steps: `flattening`, `pattern` and `role_table`.
"""

from ovoparse.syntax.bulk.rows.run import RowRun

__all__ = ["RowRun"]
