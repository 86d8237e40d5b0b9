"""Runs a call of the library in a thread, so that the caller's thread stays free for Ctrl-C."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

Result = TypeVar("Result")
POLL_SECONDS = 0.1
PATIENCE_SECONDS = 0.5  # half of the second within which Ctrl-C must act


def wait_for(
    call: Callable[[], Result],
    meanwhile: Callable[[], None] = lambda: None,
    cancel: Callable[[], None] = lambda: None,
    patience: float | None = PATIENCE_SECONDS,
) -> Result:
    """After an exception here, the call gets `patience` seconds to end, and then ends unwatched.

    A driver that is compiling cannot be stopped. `call` must therefore keep its arrays alive.
    """
    future: Future[Result] = Future()

    def work() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    try:
        threading.Thread(target=work, name="sartre").start()
        while not wait([future], POLL_SECONDS).done:
            meanwhile()
    except BaseException:
        cancel()
        wait([future], patience)
        meanwhile()  # such as a warning that the checkpoint could not be saved
        raise
    meanwhile()
    return future.result()
