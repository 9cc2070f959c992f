"""Raises a batch of numbers to a 2048-bit power from Python, and checks the results with pow(), which it also times."""

import random
import time

import gpucrypt as gc

BITS = 2048
modulus = random.getrandbits(BITS) | 1 << BITS - 1 | 1
exponent = random.getrandbits(BITS)
bases = [random.randrange(modulus) for _ in range(2000)]

start = time.perf_counter()
powers = gc.powmod(bases, exponent, modulus)
batch_rate = len(bases) / (time.perf_counter() - start)

sample = random.sample(range(len(bases)), 20)
start = time.perf_counter()
if any(powers[i] != pow(bases[i], exponent, modulus) for i in sample):
    raise SystemExit("A power is wrong.")
plain_rate = len(sample) / (time.perf_counter() - start)

print(f"From Python, {BITS}-bit powers a second: {batch_rate:,.0f} by gpucrypt.powmod, and {plain_rate:,.0f} by pow.")
