"""A client runs the command when its hook times out, so the guard gives up first."""

from __future__ import annotations

from hub_checks.base.errors import UnknownError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from collections.abc import Callable
    from typing import TypeVar

    Result = TypeVar("Result")
else:
    import _signal as signal  # Without the enums around it.

# Together they stay well under the hook's time limit.
JUDGING, ASKING_THE_REMOTE, QUEUEING = 6, 5, 3


def within(seconds: int, action: Callable[[], Result]) -> Result:
    # As an interrupt, it also ends whatever `processes.run` is waiting for.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(seconds)
    try:
        return action()
    except KeyboardInterrupt:
        raise UnknownError(f"the guard had no answer in {seconds} s") from None
    finally:
        signal.alarm(0)
