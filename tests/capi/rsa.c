#include <openssl/pem.h>
#include <openssl/rsa.h>

#include "check.h"

enum { kBits = 1536, kSize = kBits / 8, kSmallBits = 1280 };

RsaKey new_rsa_key(size_t bits) {
  gpucrypt_bytes* pem = NULL;
  OK(gpucrypt_rsa_generate_pem(engine, bits, &pem));
  BIO* text = BIO_new_mem_buf(gpucrypt_bytes_data(pem), (int)gpucrypt_bytes_size(pem));
  RsaKey key = {PEM_read_bio_PrivateKey(text, NULL, NULL, NULL), NULL};
  OK(gpucrypt_rsa_parse_private(gpucrypt_bytes_data(pem), gpucrypt_bytes_size(pem), NULL, 0, &key.ours));
  CHECK(key.theirs != NULL && EVP_PKEY_get_bits(key.theirs) == (int)bits &&
        gpucrypt_rsa_key_size(key.ours) == bits / 8);
  BIO_free(text);
  gpucrypt_bytes_free(pem);
  return key;
}

void free_rsa_key(RsaKey key) {
  EVP_PKEY_free(key.theirs);
  gpucrypt_rsa_key_free(key.ours);
}

gpucrypt_rsa_scheme* new_scheme(int32_t padding, const gpucrypt_option* options, size_t option_count) {
  gpucrypt_rsa_scheme* scheme = NULL;
  OK(gpucrypt_rsa_scheme_new(padding, options, option_count, NULL, 0, &scheme));
  return scheme;
}

static EVP_PKEY_CTX* their_context(RsaKey key, int (*start)(EVP_PKEY_CTX*), int padding) {
  EVP_PKEY_CTX* context = EVP_PKEY_CTX_new(key.theirs, NULL);
  CHECK(start(context) == 1 && EVP_PKEY_CTX_set_rsa_padding(context, padding) == 1);
  return context;
}

// PSS has MGF1 with SHA-1 and a salt of 7 bytes.
static bool they_accept(RsaKey key, int padding, const char* hash, const char* message, size_t size,
                        const uint8_t* signature) {
  uint8_t digest[EVP_MAX_MD_SIZE];
  size_t digest_size = 0;
  CHECK(EVP_Q_digest(NULL, hash, NULL, message, size, digest, &digest_size) == 1);
  EVP_PKEY_CTX* context = their_context(key, EVP_PKEY_verify_init, padding);
  CHECK(EVP_PKEY_CTX_set_signature_md(context, EVP_get_digestbyname(hash)) == 1);
  if (padding == RSA_PKCS1_PSS_PADDING) {
    CHECK(EVP_PKEY_CTX_set_rsa_mgf1_md(context, EVP_sha1()) == 1 && EVP_PKEY_CTX_set_rsa_pss_saltlen(context, 7) == 1);
  }
  const bool accepted = EVP_PKEY_verify(context, signature, gpucrypt_rsa_key_size(key.ours), digest, digest_size) == 1;
  EVP_PKEY_CTX_free(context);
  return accepted;
}

void test_signatures(void) {
  const RsaKey keys[] = {new_rsa_key(kBits), new_rsa_key(kSmallBits)};
  gpucrypt_rsa_key* both[] = {keys[0].ours, keys[1].ours};
  const gpucrypt_input messages = {"firstsecond", 2, 0, (size_t[]){5, 6}};
  uint8_t signatures[2][kSize];
  size_t lengths[2];
  gpucrypt_status statuses[2];
  const gpucrypt_output out = {signatures, 2, kSize, lengths, statuses};
  const gpucrypt_input in = {signatures, 2, kSize, lengths};

  const char* hashes[] = {"SHA1",       "SHA224",   "SHA256",   "SHA384",   "SHA512",  "SHA512-224",
                          "SHA512-256", "SHA3-224", "SHA3-256", "SHA3-384", "SHA3-512"};
  for (int i = 0; i < 2 * (int)COUNT(hashes); ++i) {
    const bool pss = i % 2 == 1;
    const gpucrypt_option options[] = {{GPUCRYPT_RSA_HASH, GPUCRYPT_HASH_SHA1 + i / 2},
                                       {GPUCRYPT_RSA_BLINDING, i == 0},
                                       {GPUCRYPT_RSA_MGF1_HASH, GPUCRYPT_HASH_SHA1},
                                       {GPUCRYPT_RSA_SALT_LENGTH, 7}};
    if (pss && i > 5) continue;  // three hashes will do
    gpucrypt_rsa_scheme* scheme =
        new_scheme(pss ? GPUCRYPT_PADDING_PSS : GPUCRYPT_PADDING_PKCS1_SIGNATURE, options, pss ? 4 : 2);
    OK(gpucrypt_rsa_sign(engine, both, 2, scheme, &messages, &out));
    const int padding = pss ? RSA_PKCS1_PSS_PADDING : RSA_PKCS1_PADDING;
    CHECK(they_accept(keys[0], padding, hashes[i / 2], "first", 5, signatures[0]));
    CHECK(they_accept(keys[1], padding, hashes[i / 2], "second", 6, signatures[1]) && lengths[1] == kSmallBits / 8);
    OK(gpucrypt_rsa_verify(engine, both, 2, scheme, &messages, &in, 2, NULL));
    signatures[1][9] ^= 1;
    FAILS(gpucrypt_rsa_verify(engine, both, 2, scheme, &messages, &in, 2, statuses), ITEM_FAILED, "item 1");
    CHECK(statuses[0] == GPUCRYPT_STATUS_OK && statuses[1] == GPUCRYPT_STATUS_BAD_SIGNATURE);
    gpucrypt_rsa_scheme_free(scheme);
  }

  uint8_t digest[32];
  CHECK(EVP_Q_digest(NULL, "SHA256", NULL, "first", 5, digest, NULL) == 1);
  gpucrypt_rsa_scheme* prehashed =
      new_scheme(GPUCRYPT_PADDING_PKCS1_SIGNATURE, &(gpucrypt_option){GPUCRYPT_RSA_PREHASHED, 1}, 1);
  OK(gpucrypt_rsa_sign(engine, both, 1, prehashed, ONE_IN(digest, 32), &out));
  CHECK(they_accept(keys[0], RSA_PKCS1_PADDING, "SHA256", "first", 5, signatures[1]));
  OK(gpucrypt_rsa_verify(engine, both, 1, prehashed, ONE_IN(digest, 32), &in, 2, NULL));
  FAILS(gpucrypt_rsa_sign(engine, both, 1, prehashed, &messages, &out), ITEM_FAILED, "digest");
  CHECK(statuses[0] == GPUCRYPT_STATUS_WRONG_LENGTH && lengths[0] == 0 && is_zero(signatures, sizeof signatures));

  uint8_t block[kSize] = {0, 1, 2}, recovered[kSize];
  gpucrypt_rsa_scheme* raw = new_scheme(GPUCRYPT_PADDING_NONE, NULL, 0);
  OK(gpucrypt_rsa_sign(engine, both, 1, raw, ONE_IN(block, kSize), &out));
  EVP_PKEY_CTX* context = their_context(keys[0], EVP_PKEY_encrypt_init, RSA_NO_PADDING);
  CHECK(EVP_PKEY_encrypt(context, recovered, &(size_t){kSize}, signatures[0], kSize) == 1 &&
        memcmp(recovered, block, kSize) == 0);
  EVP_PKEY_CTX_free(context);

  FAILS(gpucrypt_rsa_verify(engine, both, 1, raw, &messages, &in, 2, statuses), INVALID_ARGUMENT, "PSS or PKCS#1");
  CHECK(statuses[0] != GPUCRYPT_STATUS_OK);
  FAILS(gpucrypt_rsa_encrypt(engine, both, 1, prehashed, &messages, &out), INVALID_ARGUMENT, "for encryption");
  FAILS(gpucrypt_rsa_sign(engine, both, 1, NULL, &messages, &out), INVALID_ARGUMENT, "scheme is NULL");
  FAILS(gpucrypt_rsa_sign(engine, both, 0, raw, &messages, &out), INVALID_ARGUMENT, "the count of keys is 0");
  FAILS(gpucrypt_rsa_sign(engine, NULL, 1, raw, &messages, &out), INVALID_ARGUMENT, "keys is NULL");
  both[1] = NULL;
  FAILS(gpucrypt_rsa_sign(engine, both, 2, raw, &messages, &out), INVALID_ARGUMENT, "a key is NULL");
  OK(gpucrypt_rsa_sign(engine, NULL, 0, raw, &(gpucrypt_input){0}, &(gpucrypt_output){0}));
  gpucrypt_rsa_scheme_free(raw);
  gpucrypt_rsa_scheme_free(prehashed);
  for (size_t i = 0; i < 2; ++i) free_rsa_key(keys[i]);
}

// OAEP has SHA-384, MGF1 with SHA-1, and a label.
static EVP_PKEY_CTX* their_cipher(RsaKey key, int (*start)(EVP_PKEY_CTX*), int padding) {
  EVP_PKEY_CTX* context = their_context(key, start, padding);
  if (padding != RSA_PKCS1_OAEP_PADDING) return context;
  CHECK(EVP_PKEY_CTX_set_rsa_oaep_md(context, EVP_sha384()) == 1 &&
        EVP_PKEY_CTX_set_rsa_mgf1_md(context, EVP_sha1()) == 1);
  CHECK(EVP_PKEY_CTX_set0_rsa_oaep_label(context, OPENSSL_strdup("label"), 5) == 1);
  return context;
}

static void check_cipher(RsaKey key, gpucrypt_rsa_scheme* scheme, int padding) {
  const size_t size = padding == RSA_NO_PADDING ? kSize : 20;
  uint8_t message[kSize], sealed[2][kSize], opened[2][kSize];
  fill_randomly(message, kSize);
  message[0] = 0;
  OK(gpucrypt_rsa_encrypt(engine, &key.ours, 1, scheme, ONE_IN(message, size), ROWS_OUT(sealed, NULL)));
  EVP_PKEY_CTX* opening = their_cipher(key, EVP_PKEY_decrypt_init, padding);
  size_t lengths[2] = {kSize};
  CHECK(EVP_PKEY_decrypt(opening, opened[0], lengths, sealed[1], kSize) == 1);
  CHECK(lengths[0] == size && memcmp(opened[0], message, size) == 0);

  EVP_PKEY_CTX* sealing = their_cipher(key, EVP_PKEY_encrypt_init, padding);
  CHECK(EVP_PKEY_encrypt(sealing, sealed[0], &(size_t){kSize}, message, size) == 1);
  memset(sealed[1], 0xff, kSize);
  memset(opened, 0xff, sizeof opened);
  gpucrypt_status statuses[2];
  const gpucrypt_output out = {opened, 2, kSize, lengths, statuses};
  FAILS(gpucrypt_rsa_decrypt(engine, &key.ours, 1, scheme, ROWS_IN(sealed), &out), ITEM_FAILED, "item 1");
  CHECK(statuses[0] == GPUCRYPT_STATUS_OK && lengths[0] == size && memcmp(opened[0], message, size) == 0);
  CHECK(statuses[1] == GPUCRYPT_STATUS_OUT_OF_RANGE && is_zero((uint8_t*)opened + size, 2 * kSize - size));

  const gpucrypt_error without_lengths =
      gpucrypt_rsa_decrypt(engine, &key.ours, 1, scheme, ONE_IN(sealed, kSize), ROWS_OUT(opened, NULL));
  CHECK(without_lengths == (padding == RSA_NO_PADDING ? GPUCRYPT_OK : GPUCRYPT_ERROR_INVALID_ARGUMENT));
  sealed[0][kSize - 1] ^= 1;
  gpucrypt_rsa_decrypt(engine, &key.ours, 1, scheme, ROWS_IN(sealed), &out);
  CHECK(statuses[0] == (padding == RSA_PKCS1_OAEP_PADDING ? GPUCRYPT_STATUS_DECRYPTION_FAILED : GPUCRYPT_STATUS_OK));
  EVP_PKEY_CTX_free(opening);
  EVP_PKEY_CTX_free(sealing);
  gpucrypt_rsa_scheme_free(scheme);
}

void test_encryption(void) {
  const RsaKey key = new_rsa_key(kBits);
  const gpucrypt_option options[] = {{GPUCRYPT_RSA_HASH, GPUCRYPT_HASH_SHA384},
                                     {GPUCRYPT_RSA_MGF1_HASH, GPUCRYPT_HASH_SHA1}};
  gpucrypt_rsa_scheme* scheme = NULL;
  OK(gpucrypt_rsa_scheme_new(GPUCRYPT_PADDING_OAEP, options, 2, "label", 5, &scheme));
  check_cipher(key, scheme, RSA_PKCS1_OAEP_PADDING);
  check_cipher(key, new_scheme(GPUCRYPT_PADDING_PKCS1_ENCRYPTION, NULL, 0), RSA_PKCS1_PADDING);
  check_cipher(key, new_scheme(GPUCRYPT_PADDING_NONE, NULL, 0), RSA_NO_PADDING);
  free_rsa_key(key);

  FAILS(gpucrypt_rsa_scheme_new(0, NULL, 0, NULL, 0, &scheme), INVALID_ARGUMENT, "no padding 0");
  FAILS(gpucrypt_rsa_scheme_new(GPUCRYPT_PADDING_PSS, NULL, 0, "label", 5, &scheme), INVALID_ARGUMENT, "only OAEP");
  FAILS(gpucrypt_rsa_scheme_new(GPUCRYPT_PADDING_PKCS1_SIGNATURE, options, 2, NULL, 0, &scheme), INVALID_ARGUMENT,
        "no option GPUCRYPT_RSA_MGF1_HASH");
  FAILS(gpucrypt_rsa_scheme_new(GPUCRYPT_PADDING_OAEP, &(gpucrypt_option){GPUCRYPT_RSA_PREHASHED, 1}, 1, NULL, 0,
                                &scheme),
        INVALID_ARGUMENT, "no option GPUCRYPT_RSA_PREHASHED");
  FAILS(gpucrypt_rsa_scheme_new(GPUCRYPT_PADDING_PSS, &(gpucrypt_option){GPUCRYPT_RSA_HASH, 0}, 1, NULL, 0, &scheme),
        INVALID_ARGUMENT, "from 1 to 11");
}

void test_rsa_keys(void) {
  const RsaKey key = new_rsa_key(512);
  BIO* locked = BIO_new(BIO_s_mem());
  CHECK(PEM_write_bio_PKCS8PrivateKey(locked, key.theirs, EVP_aes_128_cbc(), "word", 4, NULL, NULL) == 1);
  char* text = NULL;
  const size_t size = (size_t)BIO_get_mem_data(locked, &text);
  gpucrypt_rsa_key* read = NULL;
  FAILS(gpucrypt_rsa_parse_private(text, size, NULL, 0, &read), WRONG_PASSWORD, "password");
  FAILS(gpucrypt_rsa_parse_private("no key", 6, NULL, 0, &read), BAD_KEY, "key");
  OK(gpucrypt_rsa_parse_private(text, size, "word", 4, &read));

  gpucrypt_bytes* pem = NULL;
  OK(gpucrypt_rsa_export_public(read, &pem));
  gpucrypt_rsa_key_free(read);
  BIO* exported = BIO_new_mem_buf(gpucrypt_bytes_data(pem), (int)gpucrypt_bytes_size(pem));
  EVP_PKEY* theirs = PEM_read_bio_PUBKEY(exported, NULL, NULL, NULL);
  CHECK(EVP_PKEY_eq(theirs, key.theirs) == 1);

  OK(gpucrypt_rsa_parse_public(gpucrypt_bytes_data(pem), gpucrypt_bytes_size(pem), &read));
  gpucrypt_rsa_scheme* pss = new_scheme(GPUCRYPT_PADDING_PSS, NULL, 0);
  uint8_t signature[1][64];
  FAILS(gpucrypt_rsa_sign(engine, &read, 1, pss, ONE_IN(NULL, 0), ROWS_OUT(signature, NULL)), UNSUITABLE_KEY,
        "private key");
  OK(gpucrypt_rsa_sign(engine, &key.ours, 1, pss, ONE_IN(NULL, 0), ROWS_OUT(signature, NULL)));
  FAILS(gpucrypt_rsa_verify(engine, &read, 1, pss, ONE_IN("other", 0), ROWS_IN(signature), 1, NULL), INVALID_ARGUMENT,
        "neither a width nor lengths");
  OK(gpucrypt_rsa_verify(engine, &read, 1, pss, ONE_IN(NULL, 0), ROWS_IN(signature), 1, NULL));
  FAILS(gpucrypt_rsa_verify(engine, &read, 1, pss, ONE_IN(NULL, 0), ROWS_IN(signature), 0, NULL), INVALID_ARGUMENT,
        "count is 0");

  gpucrypt_rsa_scheme_free(pss);
  gpucrypt_rsa_key_free(read);
  EVP_PKEY_free(theirs);
  BIO_free(exported);
  BIO_free(locked);
  gpucrypt_bytes_free(pem);
  free_rsa_key(key);
  FAILS(gpucrypt_rsa_generate_pem(engine, 100, &pem), INVALID_ARGUMENT, "512");
}
