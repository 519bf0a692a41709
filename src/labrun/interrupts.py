"""Ctrl-C and SIGTERM, as an exception that no library can turn into another or swallow."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Terminated(KeyboardInterrupt):
    """SIGTERM arrived. It is handled as Ctrl-C is."""


_KINDS: dict[int, type[KeyboardInterrupt]] = {
    signal.SIGINT: KeyboardInterrupt,
    signal.SIGTERM: Terminated,
}
_received: list[int] = []


@contextmanager
def interruptible() -> Iterator[None]:
    """End the block with the interrupt, if one arrives. Blocks may nest.

    An extension module that is interrupted while it loads raises an ImportError instead.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    heard = [number for number in _KINDS if signal.getsignal(number) is not signal.SIG_IGN]
    previous = {number: signal.signal(number, _interrupt) for number in heard}
    try:
        yield
    except Exception:
        raise_if_interrupted()
        raise
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if _interrupt not in previous.values():
            _received.clear()


def raise_if_interrupted() -> None:
    """Raise an interrupt again that went no further than a finaliser or a bare `except`."""
    if _received:
        raise _KINDS[_received[0]] from None


def _interrupt(number: int, _: object) -> None:
    _received.append(number)
    raise _KINDS[number]
