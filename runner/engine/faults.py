"""The one exit for errors: a sentence for the person, and the trace in a log."""

import time
import traceback
from contextlib import suppress

from runner.config.files import state_home
from runner.model.errors import AivpError


def explain(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return explain(error.exceptions[0])
    if isinstance(error, AivpError):
        return str(error)
    log = state_home() / "errors.log"
    with suppress(OSError), log.open("a", errors="replace") as file:
        file.write(f"\n{time.ctime()}\n{''.join(traceback.format_exception(error))}")
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}."
    return f"AIVP itself failed ({type(error).__name__}). The trace is in {log}."
