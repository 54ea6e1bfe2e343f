"""Runs the program, and turns any exception into a message and an exit status."""

import atexit
import gc
import os
import signal
import sys

from ..schemas.errors import EXIT_INTERRUPTED, AttackbaseError, UsageError, is_interrupt


def main() -> None:
    # Garbage collection during the imports and at exit would take a large part of a reading command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Our matrices are small, and on busy cores BLAS's threads only spin. `measure` runs the user's own model.
    if "measure" not in sys.argv:
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout.reconfigure(errors="replace")  # pyright: ignore[reportAttributeAccessIssue]
    try:
        # Imported here, so that an early Ctrl-C is caught too.
        from .app import app

        app()
    except SystemExit:
        raise
    except BaseException as error:
        if is_interrupt(error):
            sys.exit(EXIT_INTERRUPTED)
        if os.environ.get("ATTACKBASE_DEBUG"):
            raise
        from ..schemas.text import plain

        print(f"error: {plain(_describe(error), keep_lines=True)}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)


def _describe(error: BaseException) -> str:
    if isinstance(error, AttackbaseError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return f"{type(error).__name__}: {error} (ATTACKBASE_DEBUG=1 shows where)"
