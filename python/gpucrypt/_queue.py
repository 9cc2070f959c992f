"""Single requests from any threads or tasks, computed in batches."""

from __future__ import annotations

import itertools
import os
import select
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from queue import Full
from typing import Any, Generic, TypeVar

from ._engine import Engine, current_engine, in_units
from ._inputs import as_size, require
from ._native import queue as native

Value = TypeVar("Value")
_IDLE_MILLISECONDS = 100


class Request(Generic[Value]):
    """One item of a batch call, from a function whose name ends in `_request`. It may be submitted again and again."""

    def __init__(self, handle: native.Request, read: Callable[[native.Result], Value], is_verdict: bool = False) -> None:
        self._handle = handle
        self._read = read
        self._is_verdict = is_verdict

    def _complete(self, future: Future[Value], result: native.Result) -> None:
        error: Any = None if self._is_verdict and result.is_bad_signature() else result.exception()
        if error is None:
            future.set_result(self._read(result))
        else:
            future.set_exception(error)


@dataclass(frozen=True)
class QueueCounters:
    """Totals of a queue in this process. Requests that were `abandoned` count as `completed` too."""

    accepted: int
    completed: int
    abandoned: int
    batches: int


@dataclass(eq=False, slots=True)
class _Entry:
    request: Request[Any]
    future: Future[Any] = field(default_factory=Future)
    ticket: native.Ticket | None = None  # once the library has accepted it


class _Post:
    """A queue in one process. A thread, which runs while requests are open, hands their results to their futures."""

    def __init__(self, handle: native.Queue) -> None:
        self.handle = handle
        self._changed = threading.Condition()
        self._numbers = itertools.count()
        self._accepted: dict[int, _Entry] = {}
        self._waiting: deque[_Entry] = deque()  # for room
        self._thread: threading.Thread | None = None
        self._handing_over = False
        self._closed = False

    def enter(self, request: Request[Any], may_wait: bool) -> _Entry:
        entry = _Entry(request)
        entry.future.add_done_callback(self._abandon_if_cancelled)
        with self._changed:
            if self._closed:
                raise RuntimeError("the queue is closed")
            if self._thread is None:
                self._thread = threading.Thread(target=self._hand_over, name="gpucrypt.Queue", daemon=True)
                self._thread.start()
            if self._waiting or not self._offer(entry):
                if not may_wait:
                    raise Full("the queue is full")
                self._waiting.append(entry)
        return entry

    def wait_for_room(self, entry: _Entry) -> None:
        if entry.ticket is None and threading.current_thread() is not self._thread:
            with self._changed:
                self._changed.wait_for(lambda: entry.ticket is not None or entry.future.done())

    def close(self, cancel: bool) -> None:
        with self._changed:
            self._closed = True
            entries = [*self._waiting, *self._accepted.values()] if cancel else []
        for entry in entries:
            entry.future.cancel()
        if threading.current_thread() is not self._thread:
            with self._changed:
                self._changed.wait_for(lambda: not (self._accepted or self._waiting or self._handing_over))

    def _offer(self, entry: _Entry) -> bool:
        number = next(self._numbers)
        entry.ticket = self.handle.try_submit(entry.request._handle, number)
        if entry.ticket is not None:
            self._accepted[number] = entry
        return entry.ticket is not None
