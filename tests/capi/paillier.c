#include "check.h"

enum { kItems = 3, kSize = 128 };

static mpz_t p, q, n, n_squared;

// Paillier's own formula, by GMP: L(c^phi mod n^2) / phi mod n.
static bool decrypts_to(const uint8_t* ciphertext, unsigned long expected) {
  mpz_t c, phi;
  mpz_inits(c, phi, NULL);
  mpz_sub(phi, n, p);
  mpz_sub(phi, phi, q);
  mpz_add_ui(phi, phi, 1);
  from_bytes(c, ciphertext, 2 * kSize);
  mpz_powm(c, c, phi, n_squared);
  mpz_fdiv_q(c, c, n);
  mpz_invert(phi, phi, n);
  mpz_mul(c, c, phi);
  mpz_mod(c, c, n);
  const bool equal = mpz_cmp_ui(c, expected) == 0;
  mpz_clears(c, phi, NULL);
  return equal;
}

// (1 + m n) r^n mod n^2
static void encrypt_by_gmp(uint8_t* ciphertext, unsigned long m) {
  mpz_t c, r;
  mpz_inits(c, r, NULL);
  mpz_urandomm(r, dice, n);
  mpz_powm(r, r, n, n_squared);
  mpz_mul_ui(c, n, m);
  mpz_addmul(r, r, c);
  mpz_mod(c, r, n_squared);
  to_bytes(ciphertext, 2 * kSize, c);
  mpz_clears(c, r, NULL);
}

static void draw_prime(mpz_t prime, uint8_t* bytes) {
  fill_randomly(bytes, kSize / 2);
  bytes[0] |= 0xc0;
  from_bytes(prime, bytes, kSize / 2);
  mpz_nextprime(prime, prime);
  to_bytes(bytes, kSize / 2, prime);
}

static void check_arithmetic(const gpucrypt_paillier_key* private_key, const gpucrypt_paillier_key* public_key) {
  const uint8_t values[kItems][1] = {{0}, {7}, {255}};
  uint8_t a[kItems][2 * kSize], b[kItems][2 * kSize], c[kItems][2 * kSize], plain[kItems][kSize];
  OK(gpucrypt_paillier_encrypt(engine, public_key, ROWS_IN(values), ROWS_OUT(a, NULL)));
  OK(gpucrypt_paillier_encrypt(engine, private_key, ONE_IN("\11", 1), ROWS_OUT(b, NULL)));
  for (size_t i = 0; i < kItems; ++i) CHECK(decrypts_to(a[i], values[i][0]) && decrypts_to(b[i], 9));
  CHECK(memcmp(b[0], b[1], sizeof *b) != 0);

  OK(gpucrypt_paillier_add(engine, public_key, ROWS_IN(a), ROWS_IN(b), NULL, 0, ROWS_OUT(c, NULL)));
  for (size_t i = 0; i < kItems; ++i) CHECK(decrypts_to(c[i], values[i][0] + 9));

  // A product with 0 is the number 1, unless it is made random again.
  const gpucrypt_option bare = {GPUCRYPT_PAILLIER_RERANDOMIZE, 0};
  for (size_t options = 0; options < 2; ++options) {
    OK(gpucrypt_paillier_multiply(engine, public_key, ONE_IN(b, sizeof *b), ROWS_IN(values), &bare, options,
                                  ROWS_OUT(c, NULL)));
    for (size_t i = 0; i < kItems; ++i) CHECK(decrypts_to(c[i], 9UL * values[i][0]));
    CHECK(is_zero(c[0], 2 * kSize - 1) == (options == 1));
  }

  gpucrypt_status statuses[kItems];
  encrypt_by_gmp(c[0], 0x1234);
  memset(c[1], 0, sizeof *c);
  memset(c[2], 0xff, sizeof *c);
  FAILS(gpucrypt_paillier_decrypt(engine, private_key, ROWS_IN(c), ROWS_OUT(plain, statuses)), ITEM_FAILED, "item 1");
  CHECK(statuses[0] == GPUCRYPT_STATUS_OK && is_zero(plain[0], kSize - 2) &&
        memcmp(&plain[0][kSize - 2], "\x12\x34", 2) == 0);
  CHECK(statuses[1] == GPUCRYPT_STATUS_NO_INVERSE && statuses[2] == GPUCRYPT_STATUS_OUT_OF_RANGE);
  FAILS(gpucrypt_paillier_decrypt(engine, public_key, ROWS_IN(c), ROWS_OUT(plain, NULL)), UNSUITABLE_KEY,
        "private key");
  FAILS(gpucrypt_paillier_encrypt(engine, public_key, ROWS_IN(values), ROWS_OUT(plain, NULL)), INVALID_ARGUMENT,
        "256 bytes");
  FAILS(gpucrypt_paillier_encrypt(engine, NULL, ROWS_IN(values), ROWS_OUT(a, NULL)), INVALID_ARGUMENT, "key is NULL");
  FAILS(
      gpucrypt_paillier_add(engine, public_key, ROWS_IN(a), ROWS_IN(b), &(gpucrypt_option){1, 1}, 1, ROWS_OUT(c, NULL)),
      INVALID_ARGUMENT, "no option 1");
  const gpucrypt_input none = {0};
  OK(gpucrypt_paillier_add(engine, public_key, &none, ONE_IN(b, sizeof *b), NULL, 0, &(gpucrypt_output){0}));
}

// A new key goes through both stored forms.
static void check_storing(void) {
  gpucrypt_paillier_key *made = NULL, *private_key = NULL, *public_key = NULL;
  gpucrypt_bytes *private_bytes = NULL, *public_bytes = NULL;
  OK(gpucrypt_paillier_generate(engine, 8 * kSize, &made));
  OK(gpucrypt_paillier_export_private(made, &private_bytes));
  OK(gpucrypt_paillier_export_public(made, &public_bytes));
  FAILS(gpucrypt_paillier_parse_public(gpucrypt_bytes_data(public_bytes), 20, &public_key), BAD_KEY, "");
  OK(gpucrypt_paillier_parse_public(gpucrypt_bytes_data(public_bytes), gpucrypt_bytes_size(public_bytes), &public_key));
  OK(gpucrypt_paillier_parse_private(engine, gpucrypt_bytes_data(private_bytes), gpucrypt_bytes_size(private_bytes),
                                     &private_key));
  uint8_t ciphertext[1][2 * kSize], plain[1][kSize];
  OK(gpucrypt_paillier_encrypt(engine, public_key, ONE_IN("*", 1), ROWS_OUT(ciphertext, NULL)));
  FAILS(gpucrypt_paillier_decrypt(engine, private_key, ONE_IN(ciphertext, sizeof *plain), ROWS_OUT(plain, NULL)),
        INVALID_ARGUMENT, "but the width is");
  OK(gpucrypt_paillier_decrypt(engine, private_key, ROWS_IN(ciphertext), ROWS_OUT(plain, NULL)));
  CHECK(is_zero(plain, kSize - 1) && plain[0][kSize - 1] == '*');
  gpucrypt_bytes_free(private_bytes);
  gpucrypt_bytes_free(public_bytes);
  gpucrypt_paillier_key_free(made);
  gpucrypt_paillier_key_free(private_key);
  gpucrypt_paillier_key_free(public_key);
}

void test_paillier(void) {
  uint8_t p_bytes[kSize / 2], q_bytes[kSize / 2], n_bytes[kSize];
  mpz_inits(p, q, n, n_squared, NULL);
  draw_prime(p, p_bytes);
  draw_prime(q, q_bytes);
  mpz_mul(n, p, q);
  mpz_mul(n_squared, n, n);
  to_bytes(n_bytes, kSize, n);

  gpucrypt_paillier_key *private_key = NULL, *public_key = NULL;
  FAILS(gpucrypt_paillier_from_primes(engine, p_bytes, kSize / 2, p_bytes, kSize / 2, &private_key), BAD_KEY, "");
  OK(gpucrypt_paillier_from_primes(engine, p_bytes, kSize / 2, q_bytes, kSize / 2, &private_key));
  OK(gpucrypt_paillier_from_modulus(n_bytes, kSize, &public_key));
  gpucrypt_bytes* modulus = NULL;
  OK(gpucrypt_paillier_modulus(private_key, &modulus));
  CHECK(gpucrypt_bytes_size(modulus) == kSize && memcmp(gpucrypt_bytes_data(modulus), n_bytes, kSize) == 0);
  CHECK(gpucrypt_paillier_key_size(public_key) == kSize);
  check_arithmetic(private_key, public_key);
  check_storing();

  gpucrypt_bytes_free(modulus);
  gpucrypt_paillier_key_free(private_key);
  gpucrypt_paillier_key_free(public_key);
  mpz_clears(p, q, n, n_squared, NULL);
}
