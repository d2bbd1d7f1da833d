"""The language server.

`session` keeps a `Revision` of each open file, whose `Analysis` is one run of the pipeline on its `Text`. The analysis
has the diagnostics, and a `Survey` of what stands where, from which come the hover (`meaning`) and the `outline`.

Only `server`, `session`, `handlers`, `protocol` and `messages` know the protocol, or import pygls.
"""
