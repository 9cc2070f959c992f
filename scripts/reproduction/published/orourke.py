"""O'Rourke and Sunar, "Achieving NTRU with Montgomery Multiplication" (2003)."""

from typing import NamedTuple


class Design(NamedTuple):
    gates: int
    megahertz: float
    cycles: int
    milliseconds: float


# By N, the words in an operand.
TABLE_2 = {
    1: Design(2504, 132.2, 7, 0.00),
    20: Design(2700, 131.6, 881, 0.01),
    100: Design(2825, 115, 20401, 0.18),
    128: Design(2881, 130.6, 33281, 0.25),
    200: Design(2873, 101.8, 80801, 0.79),
    300: Design(2932, 131.2, 181201, 1.38),
    400: Design(2928, 88, 321601, 3.65),
    500: Design(2942, 82.5, 502001, 6.08),
    600: Design(2975, 80.2, 722401, 9.01),
}

# Multiplications and milliseconds.
TABLE_3 = {
    "RSA-1024, short exponent": (17, 4.33),
    "RSA-1024, long exponent": (1500, 382.25),
    "ECC-160": (2279, 15.26),
    "NTRU-503": (1, 6.08),
}
