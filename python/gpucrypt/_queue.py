"""Single requests from any threads or tasks, computed in batches."""

from __future__ import annotations

import asyncio
import itertools
import os
import select
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from queue import Full
from typing import Any, Generic, Self, TypeVar

from ._engine import Engine, current_engine, in_units
from ._inputs import as_size, require
from ._native import queue as native

Value = TypeVar("Value")
_IDLE_MILLISECONDS = 100


class Request(Generic[Value]):
    """One item of a batch call, from a function whose name ends in `_request`. It may be submitted again and again."""

    def __init__(
        self, handle: native.Request, read: Callable[[native.Result], Value], is_verdict: bool = False
    ) -> None:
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
    number: int
    request: Request[Any]
    future: Future[Any] = field(default_factory=Future)
    ticket: native.Ticket | None = None  # once the library has accepted it


class _Line:
    """A queue in one process. A thread, which runs while requests are open, hands their results to their futures."""

    def __init__(self, handle: native.Queue, closed: bool) -> None:
        self.handle = handle
        self.closed = closed
        self._changed = threading.Condition()
        self._numbers = itertools.count()
        self._accepted: dict[int, _Entry] = {}
        self._waiting: deque[_Entry] = deque()  # for room
        self._thread: threading.Thread | None = None

    def enter(self, request: Request[Any], may_wait: bool) -> _Entry:
        require(request, Request, "request")
        entry = _Entry(next(self._numbers), request)
        entry.future.add_done_callback(partial(self._abandon_if_cancelled, entry.number))
        with self._changed:
            if self.closed:
                raise RuntimeError("the queue is closed")
            if self._thread is None:
                thread = threading.Thread(target=self._hand_over, name="gpucrypt.Queue", daemon=True)
                thread.start()
                self._thread = thread
            if self._waiting or not self._offer(entry):
                if not may_wait:
                    raise Full("the queue is full")
                self._waiting.append(entry)
        return entry

    def wait_for_room(self, entry: _Entry) -> None:
        if entry.ticket is None:
            self._wait_until(lambda: entry.ticket is not None or entry.future.done())

    def close(self, cancel: bool) -> None:
        with self._changed:
            self.closed = True
            unwanted = [*self._waiting, *self._accepted.values()] if cancel else []
        for entry in unwanted:
            entry.future.cancel()
        if self._wait_until(lambda: not (self._accepted or self._waiting)):
            self.handle.close()

    def _wait_until(self, condition: Callable[[], bool]) -> bool:
        """A future's callback does not wait, since it runs on the thread that it would wait for."""
        with self._changed:
            return threading.current_thread() is not self._thread and self._changed.wait_for(condition)

    def _offer(self, entry: _Entry) -> bool:
        entry.ticket = self.handle.try_submit(entry.request._handle, entry.number)
        if entry.ticket is not None:
            self._accepted[entry.number] = entry
        return entry.ticket is not None

    def _abandon_if_cancelled(self, number: int, future: Future[Any]) -> None:
        if future.cancelled() and (entry := self._accepted.get(number)) and entry.ticket:
            entry.ticket.abandon()

    def _hand_over(self) -> None:
        mailbox = select.poll()
        mailbox.register(self.handle.fd(), select.POLLIN)
        while True:
            was_idle = not mailbox.poll(_IDLE_MILLISECONDS)
            with self._changed:
                # Ctrl-C may have come between a request's submission and its entry.
                arrived = [
                    (self._accepted[n], result) for n, result in self.handle.take_results() if n in self._accepted
                ]
            for entry, result in arrived:
                if entry.future.set_running_or_notify_cancel():
                    entry.request._complete(entry.future, result)
            with self._changed:
                for entry, _ in arrived:
                    del self._accepted[entry.number]
                self._admit_waiting()
                self._changed.notify_all()
                if was_idle and not (self._accepted or self._waiting):
                    self._thread = None
                    return

    def _admit_waiting(self) -> None:
        while self._waiting:
            if self._waiting[0].future.cancelled():
                self._waiting[0].future.set_running_or_notify_cancel()
            elif not self._offer(self._waiting[0]):
                return
            self._waiting.popleft()


class Queue:
    """Turns single requests into batches, whatever their keys and schemes. Any threads and event loops may share it.

    Leaving its `with` or `async with` block closes it, and after an exception cancels what is still open. The child of
    a fork finds it empty and ready.

    Args:
        engine: by default the current one.
        max_wait: how many seconds a request may wait for others to fill its batch. In an idle queue it does not wait.
        max_batch: the most requests in a batch.
        capacity: the queue is full when this many requests are open.
        linger: whether an idle queue waits too, when recent arrivals promise to fill a batch. That saves CPU time.
    """

    def __init__(
        self,
        engine: Engine | None = None,
        *,
        max_wait: float = 250e-6,
        max_batch: int = 16384,
        capacity: int = 65536,
        linger: bool = False,
    ) -> None:
        engine = current_engine() if engine is None else engine
        require(engine, Engine, "engine")
        limits = in_units(max_wait, 10**6, "max_wait"), as_size(max_batch, "max_batch"), as_size(capacity, "capacity")
        self._open = partial(native.Queue, engine._handle, *limits, bool(linger))
        self._lines = {os.getpid(): _Line(self._open(), closed=False)}

    def _line(self) -> _Line:
        if (process := os.getpid()) not in self._lines:
            closed = any(line.closed for line in self._lines.values())
            self._lines.setdefault(process, _Line(self._open(), closed))
        return self._lines[process]

    def submit(self, request: Request[Value], *, block: bool = True) -> Future[Value]:
        """Gives a future, whose result or exception is the item's. Its callbacks must be short and must not wait.

        While the queue is full this waits or, without `block`, raises queue.Full. A closed one raises RuntimeError.
        """
        line = self._line()
        entry = line.enter(request, may_wait=block)
        line.wait_for_room(entry)
        return entry.future

    async def compute(self, request: Request[Value]) -> Value:
        """The request's result. The event loop goes on meanwhile, also while the queue is full."""
        future: Future[Value] = self._line().enter(request, may_wait=True).future
        return await asyncio.wrap_future(future)

    def close(self, *, cancel: bool = False) -> None:
        """Refuses new requests, and waits for the open ones or cancels them."""
        self._line().close(cancel)

    def counters(self) -> QueueCounters:
        """What it has done so far."""
        return QueueCounters(*self._line().handle.counters())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self.close(cancel=kind is not None)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *details: object) -> None:
        await asyncio.to_thread(self.close, cancel=kind is not None)
