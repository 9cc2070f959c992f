"""The queue, with futures and with asyncio."""

import asyncio
import concurrent.futures
import hashlib
import queue
import threading

import pytest

import gpucrypt as gc
from gpucrypt import ntru, rsa

P = 2**127 - 1


def test_threads_share_a_small_queue(backend):
    with gc.Queue(capacity=4) as requests, concurrent.futures.ThreadPoolExecutor(3) as threads:
        futures = list(threads.map(lambda base: requests.submit(gc.powmod_request(base, 77, P)), range(40)))
    assert [future.result(0) for future in futures] == [pow(base, 77, P) for base in range(40)]
    assert requests.counters().completed == 40
    with pytest.raises(RuntimeError, match="closed"):
        requests.submit(gc.powmod_request(2, 3, 5))


def test_every_kind_of_request():
    key, kem_key = rsa.PrivateKey.generate(1024), ntru.PrivateKey.generate("ntruhps2048509")
    public, scheme, digest = key.public_key, rsa.Pkcs1Signature(), hashlib.sha256(b"text").digest()
    with gc.Queue() as requests:

        def result(request):
            return requests.submit(request).result()

        (signature,) = rsa.sign(key, scheme, [b"text"])
        assert result(rsa.sign_request(key, scheme, b"text")) == signature
        assert result(rsa.sign_digest_request(key, scheme, digest)) == signature
        assert result(rsa.sign_raw_request(key, result(rsa.encrypt_request(public, rsa.Raw(), signature)))) == signature
        assert result(rsa.verify_digest_request(public, scheme, digest, signature)) is True
        assert result(rsa.verify_request(public, scheme, b"other", signature)) is False
        ciphertext = result(rsa.encrypt_request(public, rsa.Oaep(), bytearray(b"text")))
        assert result(rsa.decrypt_request(key, rsa.Oaep(), ciphertext)) == b"text"
        ciphertext, secret = result(ntru.encapsulate_request(kem_key.public_key))
        assert result(ntru.decapsulate_request(kem_key, ciphertext)) == secret
        assert result(gc.powmod_request(-3, -2, -11)) == pow(-3, -2, -11)
        with pytest.raises(ValueError, match="the modulus is 0"):
            result(gc.powmod_request(2, 3, 0))
        with pytest.raises(TypeError, match="request must be gpucrypt.Request"):
            requests.submit(b"text")


def test_asyncio_past_the_capacity():
    async def main():
        async with gc.Queue(capacity=8) as requests:
            answers = (requests.compute(gc.powmod_request(3, 99, modulus)) for modulus in range(200))
            return await asyncio.gather(*answers, return_exceptions=True)

    failure, *powers = asyncio.run(main())
    assert isinstance(failure, ValueError) and powers == [pow(3, 99, modulus) for modulus in range(1, 200)]


def hold_up(requests):
    """Keeps results from being handed over until the event is set, so that they fill the queue."""
    release, callers = threading.Event(), queue.SimpleQueue()
    ourselves = threading.current_thread()

    def hold(future):
        callers.put(threading.current_thread())
        if threading.current_thread() is not ourselves:
            release.wait()

    while True:
        requests.submit(gc.powmod_request(2, 3, 5)).add_done_callback(hold)
        if callers.get() is not ourselves:  # or the result had come before its callback
            return release


def test_a_full_queue_refuses_and_a_cancelled_request_makes_room():
    request = gc.powmod_request(2, 3, 5)
    with gc.Queue(gc.Engine("cpu", threads=1), capacity=4) as requests:
        release = hold_up(requests)
        futures = []
        with pytest.raises(queue.Full):
            while len(futures) < 5:
                futures.append(requests.submit(request, block=False))
        assert futures[0].cancel()
        release.set()
        assert requests.submit(request).result() == 3
    assert not concurrent.futures.wait(futures, 0).not_done
    assert requests.counters().abandoned == 1


def test_a_cancelled_task_leaves_the_others():
    async def main(requests, release):
        tasks = [asyncio.create_task(requests.compute(gc.powmod_request(base, 2, P))) for base in range(6)]
        await asyncio.sleep(0)
        tasks[0].cancel()
        tasks[4].cancel()
        await asyncio.wait([tasks[0], tasks[4]])
        release.set()
        return await asyncio.gather(*(tasks[index] for index in (1, 2, 3, 5)))

    with gc.Queue(capacity=2) as requests:
        assert asyncio.run(main(requests, hold_up(requests))) == [1, 4, 9, 25]


def test_an_exception_cancels_what_is_open():
    with pytest.raises(KeyError), gc.Queue() as requests:
        release = hold_up(requests)
        future = requests.submit(gc.powmod_request(2, 3, 5))
        future.add_done_callback(lambda _: release.set())
        raise KeyError
    assert future.cancelled()
