"""Paillier's encryption on NumPy arrays: add encrypted numbers, and multiply them by plain ones.

>>> from gpucrypt import paillier
>>> sk = paillier.PrivateKey.generate(2048)
>>> c = sk.public_key.encrypt([1.5, -2.0])
>>> sk.decrypt(3 * c + 1).tolist()
[5.5, -5.0]
"""

from ._arrays import EncryptedArray, concatenate, matmul, stack
from ._base import PackedArray
from ._foreign import from_ciphertexts, from_json, from_phe
from ._keys import PrivateKey, PublicKey

__all__ = [
    "EncryptedArray",
    "PackedArray",
    "PrivateKey",
    "PublicKey",
    "concatenate",
    "from_ciphertexts",
    "from_json",
    "from_phe",
    "matmul",
    "stack",
]

# Stored pickles then name no private module.
for _name in __all__:
    globals()[_name].__module__ = __name__
