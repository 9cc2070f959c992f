// What the C tests share. The first check that fails ends the program.
#ifndef CHECK_H
#define CHECK_H

#include <gmp.h>
#include <gpucrypt.h>
#include <openssl/evp.h>
#include <stdbool.h>
#include <string.h>

void check(bool holds, const char* text, const char* file, int line);
#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == GPUCRYPT_OK)
/// With this GPUCRYPT_ERROR_*, and these words in the message.
#define FAILS(call, error, words) \
  CHECK((call) == GPUCRYPT_ERROR_##error && strstr(gpucrypt_last_error(), words) != NULL)

/// Rows of a two-dimensional array.
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ROWS_IN(array) (&(gpucrypt_input){array, COUNT(array), sizeof *(array), NULL})
#define ROWS_OUT(array, statuses) (&(gpucrypt_output){array, COUNT(array), sizeof *(array), NULL, statuses})
#define ONE_IN(data, size) (&(gpucrypt_input){data, 1, size, NULL})

/// On the CPU.
extern gpucrypt_engine* engine;
/// Seeded.
extern gmp_randstate_t dice;

void fill_randomly(void* bytes, size_t size);
bool is_zero(const void* bytes, size_t size);
void from_bytes(mpz_t number, const void* bytes, size_t size);
void to_bytes(void* bytes, size_t size, const mpz_t number);
/// By GMP. All have `size` bytes.
bool is_power(const void* result, const void* base, const void* exponent, const void* modulus, size_t size);

/// A new key, as libcrypto and as the library read it.
typedef struct {
  EVP_PKEY* theirs;
  gpucrypt_rsa_key* ours;
} RsaKey;
RsaKey new_rsa_key(size_t bits);
void free_rsa_key(RsaKey key);
gpucrypt_rsa_scheme* new_scheme(int32_t padding, const gpucrypt_option* options, size_t option_count);

void test_powers(void);
void test_buffers(void);
void test_engines(void);
void test_cuda(void);
void test_signatures(void);
void test_encryption(void);
void test_rsa_keys(void);
void test_kems(void);
void test_paillier(void);
void test_futures(void);
void test_callbacks(void);

#endif
