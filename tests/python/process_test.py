"""Engines, threads, signals, progress, workers and exit. No case measures time: one that fails would never end."""

import asyncio
import contextlib
import pickle
import signal
import threading
import time

import pytest

import gpucrypt as gc
from gpucrypt import ntru, rsa

LONG = 2**16384 - 1


def test_the_innermost_engine_serves_its_own_thread_or_task():
    default, seen = gc.current_engine(), []
    with gc.Engine("reference") as outer:
        with gc.Engine(backend="cpu", threads=1) as inner:
            gc.powmod([2, 3], 5, 7)
        gc.powmod(2, 5, 7)
    assert (inner.counters().cpu_items, outer.counters().reference_items, gc.current_engine()) == (2, 1, default)

    async def task(engine):
        with engine:
            await asyncio.sleep(0)
            seen.append(gc.current_engine())

    async def both():
        await asyncio.gather(task(outer), task(inner))

    asyncio.run(both())
    assert seen == [outer, inner]
    assert pickle.loads(pickle.dumps(inner)).info().threads == 1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"backend": "gpu"}, ValueError, "one of automatic, cuda, cpu, reference; not 'gpu'"),
        ({"threads": -1}, ValueError, "threads is negative"),
        ({"threads": 5000}, ValueError, "at most 4096"),
        ({"device_timeout": float("nan")}, ValueError, "device_timeout"),
        ({"backend": "cuda", "devices": [999]}, gc.DeviceError, "cannot run"),
    ],
)
def test_bad_engines(options, error, message):
    with pytest.raises(error, match=message), gc.Engine(**options):
        gc.powmod(2, 3, 5)


@contextlib.contextmanager
def alarm(handler, again_after=0):
    """Soon, and inside the call: the alarm counts this process's CPU time."""
    before = signal.signal(signal.SIGVTALRM, handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1, again_after)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


# Each would take an hour or so.
ENDLESS = {
    "powmod": lambda: gc.powmod(range(10000), LONG, LONG),
    "pow": lambda: gc.Modulus(LONG >> 8192).residues(3).pow([LONG] * 20000),
    "primes": lambda: gc.primes(8192, 100, safe=True),
    "keys": lambda: rsa.generate_private_pems(16384, 1000),
}


@pytest.mark.parametrize("engine", [gc.Engine("cpu", threads=2), gc.Engine("reference")], ids=repr)
@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_ends_a_call_and_the_engine_goes_on(engine, call):
    with engine:
        with pytest.raises(KeyboardInterrupt), alarm(signal.default_int_handler):
            ENDLESS[call]()
        assert gc.powmod(2, 10, 1001) == [23]


def test_a_handler_that_computes_is_refused():
    with pytest.raises(RuntimeError, match="signal handler"), alarm(lambda *_: gc.powmod(2, 3, 5), again_after=5):
        ENDLESS["primes"]()


def test_other_threads_run_during_a_call():
    def interrupt():
        start = time.process_time()
        while time.process_time() < start + 0.2:  # which only the call can spend
            time.sleep(0.05)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Thread(target=interrupt).start()
        ENDLESS["primes"]()
    signal.signal(signal.SIGINT, before)


def test_progress_counts_up_and_may_stop_the_call(capsys):
    reports = []
    assert gc.powmod(range(100), 3, 1009, progress=lambda *report: reports.append(report)) == [
        base**3 % 1009 for base in range(100)
    ]
    assert reports == sorted(set(reports)) and (reports[0], reports[-1]) == ((0, 100), (100, 100)) and len(reports) > 3
    assert len(ntru.encapsulate(ntru.PrivateKey.generate("ntruhps2048509").public_key, 5, progress=True).secrets) == 5
    assert "100% |##############################| 5 of 5" in capsys.readouterr().err
    with pytest.raises(ZeroDivisionError):
        gc.primes(64, 10**9, progress=lambda done, total: 1 / (done < 3))
    with pytest.raises(TypeError, match="progress"):
        gc.primes(64, 1, progress="yes")


def test_workers_after_the_parent_has_computed(backend, run_script):
    gc.powmod(2, 3, 5)
    script = """
        import multiprocessing, warnings
        import gpucrypt as gc
        from gpucrypt import ntru, rsa

        warnings.filterwarnings("ignore", ".*multi-threaded")
        requests = gc.Queue()

        def work(key, kem_key, x):
            with gc.Engine("cpu"):
                signature = requests.submit(rsa.sign_request(key, rsa.Pss(), b"text")).result()
                return signature, ntru.encapsulate(kem_key), x * x, gc.powmod(range(999), 2, 1009)[-1], gc.primes(99, 1)

        if __name__ == "__main__":
            key, kem_key = rsa.PrivateKey.generate(512), ntru.PrivateKey.generate("ntruhps2048509")
            with gc.Engine("%s", threads=2):
                x = gc.Modulus(1009).residues([5, 6]) * 1
            arguments = key, kem_key.public_key, x
            results = [work(*arguments)]
            for method in "fork", "fork", "spawn":
                with multiprocessing.get_context(method).Pool(1) as pool:
                    results.append(pool.apply(work, arguments))
            for signature, (ciphertexts, secrets), squares, power, _ in results:
                assert rsa.verify(key.public_key, rsa.Pss(), [b"text"], [signature]) == [True]
                assert ntru.decapsulate(kem_key, ciphertexts) == secrets
                assert (squares.tolist(), power) == ([25, 36], 121)
            print(*(len({repr(result[column]) for result in results}) for column in (0, 1, 4)))
    """
    distinct_results = run_script(script % ("cuda" if backend.counters().cuda_items else "cpu"))
    assert distinct_results == "4 4 4\n"  # so no worker repeats another's randomness


def test_an_earlier_exit_handler_may_wait_for_a_daemon_thread(run_script):
    script = """
        import atexit, queue, threading
        jobs, answers = queue.Queue(), queue.Queue()
        atexit.register(lambda: jobs.put(10) or print(*answers.get()))
        import gpucrypt as gc

        threading.Thread(target=lambda: answers.put(gc.powmod(2, jobs.get(), 1001)), daemon=True).start()
    """
    assert run_script(script) == "23\n"


def test_exit_while_daemon_threads_and_a_queue_compute(run_script):
    script = """
        import atexit, threading
        atexit.register(lambda: print(*gc.powmod(2, 10, 1001)))  # runs after gpucrypt's own
        import gpucrypt as gc

        def short_calls():
            while True:
                gc.primes(64, 1)
                going.set()

        going = threading.Event()
        for work in lambda: gc.primes(8192, 100, safe=True), short_calls:
            threading.Thread(target=work, daemon=True).start()
        going.wait()
        requests, request = gc.Queue(), gc.powmod_request(3, 2**1024, 2**1024 - 1)
        futures = [requests.submit(request) for _ in range(500)]
    """
    assert run_script(script) == "23\n"
