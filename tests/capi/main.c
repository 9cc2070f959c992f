// c_api_check CASE: holds gpucrypt.h to GMP and libcrypto.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "check.h"

gpucrypt_engine* engine;
gmp_randstate_t dice;

void check(bool holds, const char* text, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: %s\nThe last error: %s\n", file, line, text, gpucrypt_last_error());
  _exit(1);
}

void fill_randomly(void* bytes, size_t size) {
  for (size_t i = 0; i < size; ++i) ((uint8_t*)bytes)[i] = (uint8_t)gmp_urandomb_ui(dice, 8);
}

bool is_zero(const void* bytes, size_t size) {
  while (size > 0 && ((const uint8_t*)bytes)[size - 1] == 0) --size;
  return size == 0;
}

void from_bytes(mpz_t number, const void* bytes, size_t size) { mpz_import(number, size, 1, 1, 0, 0, bytes); }

void to_bytes(void* bytes, size_t size, const mpz_t number) {
  const size_t used = mpz_sizeinbase(number, 256);
  CHECK(used <= size);
  memset(bytes, 0, size);
  mpz_export((uint8_t*)bytes + size - used, NULL, 1, 1, 0, 0, number);
}

bool is_power(const void* result, const void* base, const void* exponent, const void* modulus, size_t size) {
  mpz_t r, b, e, m;
  mpz_inits(r, b, e, m, NULL);
  from_bytes(r, result, size);
  from_bytes(b, base, size);
  from_bytes(e, exponent, size);
  from_bytes(m, modulus, size);
  mpz_powm(b, b, e, m);
  const bool equal = mpz_cmp(b, r) == 0;
  mpz_clears(r, b, e, m, NULL);
  return equal;
}

int main(int argc, char** argv) {
  const struct {
    const char* name;
    void (*run)(void);
  } cases[] = {{"powers", test_powers},         {"buffers", test_buffers},
               {"engines", test_engines},       {"cuda", test_cuda},
               {"signatures", test_signatures}, {"encryption", test_encryption},
               {"rsa_keys", test_rsa_keys},     {"kems", test_kems},
               {"paillier", test_paillier},     {"futures", test_futures},
               {"callbacks", test_callbacks}};
  alarm(500);  // so that a hang is a failure
  for (size_t i = 0; argc == 2 && i < COUNT(cases); ++i) {
    if (strcmp(argv[1], cases[i].name) != 0) continue;
    const gpucrypt_option options[] = {{GPUCRYPT_ENGINE_BACKEND, GPUCRYPT_BACKEND_CPU}, {GPUCRYPT_ENGINE_THREADS, 1}};
    OK(gpucrypt_engine_new(options, COUNT(options), &engine));
    gmp_randinit_default(dice);
    cases[i].run();
    gmp_randclear(dice);
    gpucrypt_engine_free(engine);
    return 0;
  }
  fputs("usage: c_api_check CASE\n", stderr);
  return 2;
}
