"""`python -m ovoparse` is the `ovoparse` command."""

from ovoparse.cli import main

main(prog_name="ovoparse")
