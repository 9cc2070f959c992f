"""Wong, Goi, Lee and Phan, "Performance Evaluation of RSA and NTRU over GPU with Maxwell and Pascal Architecture"."""

SIZES = (1024, 2048)

# Per second on a GTX 960M and a GTX 1080. The text gives only these points of Figures 2 and 3, and names no method:
# the first three are its own, which is CMM-SDR, and the last is its highest rate, which is the conventional one's.
POWERS = {
    (1024, "best", "cmm-sdr"): (19_528, 102_379),
    (1024, "average", "cmm-sdr"): (17_713, 89_043),
    (1024, "worst", "cmm-sdr"): (17_822, 90_562),
    (2048, "best", "binary-rtl"): (2_563, 12_274),
}
NTRU = {"naive": (160_296, 467_208), "sparse": (610_760, 951_238)}

# Tables 1 to 3: non-zero and zero digits.
DIGITS = {
    "best": {1024: ((1, 1023), (1, 1024)), 2048: ((1, 2047), (1, 2048))},
    "worst": {1024: ((1024, 0), (2, 1024)), 2048: ((2048, 0), (2, 2048))},
    "average": {1024: ((497, 527), (7, 1017)), 2048: ((1015, 1033), (16, 2032))},
}
