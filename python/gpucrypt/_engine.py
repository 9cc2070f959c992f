"""Where batches run."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Generic, Literal, Self, TypeVar
from weakref import WeakKeyDictionary

from . import _native
from ._inputs import as_size, named, require

Made = TypeVar("Made")
_LARGEST_C_INT = 2**31 - 1


@dataclass(frozen=True)
class DeviceInfo:
    """A GPU. `compute_capability` is 90 for sm_90, and `problem` says why it cannot be used, or is empty."""

    index: int
    name: str
    compute_capability: int
    memory_bytes: int
    problem: str


@dataclass(frozen=True)
class EngineInfo:
    """The hardware. `cpu_note` says why no faster CPU path is in use, and `cuda_problem` why no GPU is."""

    threads: int
    cpu_path: str
    cpu_note: str
    devices: list[DeviceInfo]
    cuda_problem: str


@dataclass(frozen=True)
class Counters:
    """Totals since an engine was made: where its items ran, failures of a GPU, and results that failed their check."""

    cuda_items: int
    cpu_items: int
    reference_items: int
    gmp_items: int
    cuda_failures: int
    faults: int
    cuda_kernel_seconds: float


def in_units(seconds: float, per_second: int, name: str) -> int:
    if not 0 <= seconds <= 1e8:
        raise ValueError(f"{name} must be a number of seconds from 0 to 1e8, not {seconds}")
    return math.ceil(seconds * per_second)


class Engine:
    """Runs batches. It serves the calls inside its `with` block, in that thread or asyncio task.

    Making one starts no thread and opens no GPU. It pickles as its options.

    Args:
        backend: "automatic" takes the GPUs for work that gains from them, and else the CPU. "cuda" raises DeviceError
            at its first call if there is no GPU. "reference" is plain and sequential.
        threads: for each batch, with the caller's. 0 means as many as the process may use.
        devices: CUDA's numbers of the GPUs to use. None of them means all.
        device_memory_limit: the most working memory to take on each GPU, in bytes.
        self_tuning: whether it may time its GPUs and the CPU, and choose by that.
        device_timeout: how many seconds a GPU may be late before it counts as hung. 0 means the default.
    """

    def __init__(
        self,
        backend: Literal["automatic", "cuda", "cpu", "reference"] = "automatic",
        *,
        threads: int = 0,
        devices: Iterable[int] = (),
        device_memory_limit: int = 1 << 30,
        self_tuning: bool = True,
        device_timeout: float = 0,
    ) -> None:
        self.__setstate__(
            {
                "backend": backend,
                "threads": as_size(threads, "threads", _LARGEST_C_INT),
                "devices": [as_size(device, "a device", _LARGEST_C_INT) for device in devices],
                "device_memory_limit": as_size(device_memory_limit, "device_memory_limit"),
                "self_tuning": bool(self_tuning),
                "device_timeout": device_timeout,
            }
        )

    def __getstate__(self) -> dict[str, Any]:
        return self._options

    def __setstate__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._handle = _native.Engine(
            named(_native.Backend, options["backend"], "backend"),
            options["devices"],
            options["threads"],
            options["device_memory_limit"],
            options["self_tuning"],
            in_units(options["device_timeout"], 1000, "device_timeout"),
        )

    def info(self) -> EngineInfo:
        """Looks at the hardware. This opens the GPUs, unless the back end is "cpu" or "reference"."""
        fields = self._handle.info()
        return EngineInfo(**{**fields, "devices": [DeviceInfo(**device) for device in fields["devices"]]})

    def counters(self) -> Counters:
        """What it has done so far."""
        return Counters(**self._handle.counters())

    def __enter__(self) -> Self:
        _entered.set((*_entered.get(), self))
        return self

    def __exit__(self, *exception: object) -> None:
        _entered.set(_entered.get()[:-1])

    def __repr__(self) -> str:
        return f"Engine({self._options['backend']!r}, threads={self._options['threads']})"


_entered: ContextVar[tuple[Engine, ...]] = ContextVar("gpucrypt.engines", default=())
_default: Engine | None = None


def current_engine() -> Engine:
    """The engine of the innermost `with` block, or else the default one."""
    global _default
    if entered := _entered.get():
        return entered[-1]
    if _default is None:
        _default = Engine()
    return _default


def set_default_engine(engine: Engine) -> None:
    """Has `engine` serve every thread of this process outside a `with` block. It suits a worker's initializer."""
    global _default
    require(engine, Engine, "engine")
    _default = engine


def engine_handle() -> _native.Engine:
    return current_engine()._handle


class PerEngine(Generic[Made]):
    """An object of the extension that belongs to an engine. Calling this gives the current engine's."""

    def __init__(self, make: Callable[[_native.Engine], Made]) -> None:
        self._make = make
        self._made: WeakKeyDictionary[Engine, Made] = WeakKeyDictionary()

    def __call__(self) -> Made:
        engine = current_engine()
        if engine not in self._made:
            self._made[engine] = self._make(engine._handle)
        return self._made[engine]
