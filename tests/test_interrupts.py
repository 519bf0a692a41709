import contextlib
import signal

import pytest

from labrun.interrupts import Terminated, interruptible, raise_if_interrupted


def test_an_interrupt_that_a_library_turns_into_an_error_stays_an_interrupt():
    with pytest.raises(Terminated), interruptible():
        try:
            signal.raise_signal(signal.SIGTERM)
        except BaseException:
            raise ImportError("initialization failed") from None
    with pytest.raises(ImportError), interruptible():
        raise ImportError


def test_a_swallowed_interrupt_is_raised_again():
    with pytest.raises(Terminated), interruptible():
        with interruptible(), contextlib.suppress(BaseException):
            signal.raise_signal(signal.SIGTERM)
        raise_if_interrupted()
