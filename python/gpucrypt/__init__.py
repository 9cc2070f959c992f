"""Public-key arithmetic in batches, on NVIDIA GPUs or the CPU's vector units.

>>> import gpucrypt as gc
>>> gc.powmod([2, 3, 4], 10, 1001)
[23, 991, 529]
"""

import atexit

from . import _native, blind_rsa, mlkem, ntru, paillier, rsa
from ._engine import Counters, DeviceInfo, Engine, EngineInfo, current_engine, set_default_engine
from ._native import DeviceError
from ._outcomes import ItemError
from ._powers import powmod, powmod_request
from ._primes import is_prime, primes
from ._queue import Queue, QueueCounters, Request
from ._residues import FixedBase, Modulus, Residues

__all__ = [
    "Counters",
    "DeviceError",
    "DeviceInfo",
    "Engine",
    "EngineInfo",
    "FixedBase",
    "ItemError",
    "Modulus",
    "Queue",
    "QueueCounters",
    "Request",
    "Residues",
    "blind_rsa",
    "current_engine",
    "is_prime",
    "mlkem",
    "ntru",
    "paillier",
    "powmod",
    "powmod_request",
    "primes",
    "rsa",
    "set_default_engine",
]
__version__: str = _native.version()

# Pickles and tracebacks then name no private module.
for _name in __all__:
    if callable(globals()[_name]):
        globals()[_name].__module__ = __name__


class _AfterExitHandlers:
    """Stops other threads' calls when atexit lets go of it, since any other handler may still wait for such a call."""

    _is_exiting = False

    def __call__(self) -> None:
        self._is_exiting = True  # a worker process may instead clear its handlers unrun

    def __del__(self) -> None:
        if self._is_exiting:
            _native.stop_other_threads()


atexit.register(_AfterExitHandlers())
