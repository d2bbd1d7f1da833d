"""The `ovoparse` command as a process of its own, which can tune the interpreter for a short life."""

import atexit
import gc


def run() -> None:
    # Start-up makes many objects and no garbage; collecting meanwhile, and at exit, is a fifth of a small check.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    from ovoparse.cli import main

    main(prog_name="ovoparse")


if __name__ == "__main__":
    run()
