// libcrypto 3.0 has neither KEM. But both derive a rejected ciphertext's secret by a hash that it has.
#include "check.h"

enum { kItems = 3, kLongest = 1568, kSecret = GPUCRYPT_KEM_SECRET_SIZE };

// FIPS 203, section 8, and NTRU's specification, round 3.
static const struct Kem {
  int32_t id;
  size_t public_key, private_key, ciphertext;
} kems[] = {{GPUCRYPT_KEM_MLKEM512, 800, 1632, 768},        {GPUCRYPT_KEM_MLKEM768, 1184, 2400, 1088},
            {GPUCRYPT_KEM_MLKEM1024, 1568, 3168, 1568},     {GPUCRYPT_KEM_NTRU_HPS2048509, 699, 935, 699},
            {GPUCRYPT_KEM_NTRU_HPS2048677, 930, 1234, 930}, {GPUCRYPT_KEM_NTRU_HPS4096821, 1230, 1590, 1230},
            {GPUCRYPT_KEM_NTRU_HRSS701, 1138, 1450, 1138}};

// Of the private key's last 32 bytes and the ciphertext.
static bool is_rejection(const uint8_t* secret, const struct Kem* kem, const gpucrypt_bytes* key,
                         const uint8_t* ciphertext) {
  const bool is_mlkem = kem->id <= GPUCRYPT_KEM_MLKEM1024;
  uint8_t expected[kSecret];
  EVP_MD_CTX* hash = EVP_MD_CTX_new();
  CHECK(EVP_DigestInit(hash, is_mlkem ? EVP_shake256() : EVP_sha3_256()) == 1);
  CHECK(EVP_DigestUpdate(hash, gpucrypt_bytes_data(key) + kem->private_key - 32, 32) == 1);
  CHECK(EVP_DigestUpdate(hash, ciphertext, kem->ciphertext) == 1);
  CHECK((is_mlkem ? EVP_DigestFinalXOF(hash, expected, kSecret) : EVP_DigestFinal(hash, expected, NULL)) == 1);
  EVP_MD_CTX_free(hash);
  return memcmp(secret, expected, kSecret) == 0;
}

static void check_kem(const struct Kem* kem, gpucrypt_kem_key* made) {
  gpucrypt_bytes *public_bytes = NULL, *private_bytes = NULL, *none = NULL;
  OK(gpucrypt_kem_export_public(made, &public_bytes));
  OK(gpucrypt_kem_export_private(made, &private_bytes));
  CHECK(gpucrypt_bytes_size(public_bytes) == kem->public_key && gpucrypt_bytes_size(private_bytes) == kem->private_key);
  CHECK(gpucrypt_kem_ciphertext_size(kem->id) == kem->ciphertext);
  gpucrypt_kem_key *sender = NULL, *receiver = NULL;
  FAILS(gpucrypt_kem_parse_public(kem->id, gpucrypt_bytes_data(public_bytes), 100, &sender), BAD_KEY, "100");
  OK(gpucrypt_kem_parse_public(kem->id, gpucrypt_bytes_data(public_bytes), kem->public_key, &sender));
  OK(gpucrypt_kem_parse_private(kem->id, gpucrypt_bytes_data(private_bytes), kem->private_key, &receiver));

  uint8_t ciphertexts[kItems * kLongest], sent[kItems][kSecret], received[kItems][kSecret];
  const gpucrypt_output out = {ciphertexts, kItems, kem->ciphertext, NULL, NULL};
  OK(gpucrypt_kem_encapsulate(engine, &sender, 1, &out, ROWS_OUT(sent, NULL)));
  CHECK(memcmp(sent[0], sent[1], kSecret) != 0);
  ciphertexts[kem->ciphertext] ^= 1;
  const gpucrypt_input in = {ciphertexts, kItems, kem->ciphertext, (size_t[]){kem->ciphertext, kem->ciphertext, 5}};
  gpucrypt_status statuses[kItems];
  FAILS(gpucrypt_kem_decapsulate(engine, &receiver, 1, &in, ROWS_OUT(received, statuses)), ITEM_FAILED, "item 2");
  CHECK(statuses[0] == GPUCRYPT_STATUS_OK && memcmp(sent[0], received[0], kSecret) == 0);
  CHECK(statuses[1] == GPUCRYPT_STATUS_OK &&
        is_rejection(received[1], kem, private_bytes, ciphertexts + kem->ciphertext));
  CHECK(statuses[2] == GPUCRYPT_STATUS_WRONG_LENGTH && is_zero(received[2], kSecret));

  FAILS(gpucrypt_kem_decapsulate(engine, &sender, 1, &in, ROWS_OUT(received, NULL)), UNSUITABLE_KEY, "private key");
  FAILS(gpucrypt_kem_export_private(sender, &none), UNSUITABLE_KEY, "private key");
  gpucrypt_kem_key_free(sender);
  gpucrypt_kem_key_free(receiver);
  gpucrypt_bytes_free(public_bytes);
  gpucrypt_bytes_free(private_bytes);
}

static bool are_same(const gpucrypt_bytes* a, const gpucrypt_bytes* b) {
  return gpucrypt_bytes_size(a) == gpucrypt_bytes_size(b) &&
         memcmp(gpucrypt_bytes_data(a), gpucrypt_bytes_data(b), gpucrypt_bytes_size(a)) == 0;
}

// What `write` gives is read as the same key, with its seed unless that is the expanded form.
static void check_saved(const gpucrypt_kem_key* key,
                        gpucrypt_error (*write)(const gpucrypt_kem_key*, gpucrypt_bytes**)) {
  gpucrypt_bytes *saved = NULL, *before = NULL, *after = NULL, *seed = NULL;
  gpucrypt_kem_key* again = NULL;
  OK(write(key, &saved));
  OK(gpucrypt_kem_parse_private(GPUCRYPT_KEM_MLKEM768, gpucrypt_bytes_data(saved), gpucrypt_bytes_size(saved), &again));
  OK(gpucrypt_kem_export_public_pem(key, &before));
  OK(gpucrypt_kem_export_public_pem(again, &after));
  CHECK(are_same(before, after) && memcmp(gpucrypt_bytes_data(after), "-----BEGIN PUBLIC KEY", 21) == 0);
  CHECK((gpucrypt_kem_export_seed(again, &seed) == GPUCRYPT_OK) == (write != gpucrypt_kem_export_private));
  gpucrypt_kem_key_free(again);
  gpucrypt_bytes* all[] = {saved, before, after, seed};
  for (size_t i = 0; i < COUNT(all); ++i) gpucrypt_bytes_free(all[i]);
}

static void check_batches_of_keys(void) {
  gpucrypt_kem_key* keys[kItems];
  uint8_t encoded[kItems][1184], ciphertexts[kItems][1088], sent[kItems][kSecret], received[kItems][kSecret];
  gpucrypt_status statuses[kItems];
  gpucrypt_bytes* bytes = NULL;
  OK(gpucrypt_kem_generate_keys(engine, GPUCRYPT_KEM_MLKEM768, keys, kItems));
  check_saved(keys[0], gpucrypt_kem_export_seed);
  check_saved(keys[1], gpucrypt_kem_export_private_pem);
  check_saved(keys[2], gpucrypt_kem_export_private);
  for (size_t i = 0; i < kItems; ++i) {
    OK(gpucrypt_kem_export_public(keys[i], &bytes));
    memcpy(encoded[i], gpucrypt_bytes_data(bytes), sizeof encoded[i]);
    gpucrypt_bytes_free(bytes);
  }
  memset(encoded[2], 0xff, 2);
  const gpucrypt_input in = {encoded, kItems, sizeof *encoded, NULL};
  FAILS(gpucrypt_kem_encapsulate_encoded(engine, GPUCRYPT_KEM_MLKEM768, &in, ROWS_OUT(ciphertexts, statuses),
                                         ROWS_OUT(sent, NULL)),
        ITEM_FAILED, "3329");
  CHECK(statuses[1] == GPUCRYPT_STATUS_OK && statuses[2] == GPUCRYPT_STATUS_UNSUITABLE_KEY);
  OK(gpucrypt_kem_decapsulate(engine, keys, kItems, &(gpucrypt_input){ciphertexts, kItems, sizeof *ciphertexts, NULL},
                              ROWS_OUT(received, NULL)));
  CHECK(memcmp(sent, received, 2 * sizeof *sent) == 0 && is_zero(sent[2], kSecret));
  for (size_t i = 0; i < kItems; ++i) gpucrypt_kem_key_free(keys[i]);
  FAILS(gpucrypt_kem_parse_public(GPUCRYPT_KEM_MLKEM768, encoded, GPUCRYPT_KEM_SEED_SIZE, keys), BAD_KEY,
        "not an ML-KEM key");

  OK(gpucrypt_kem_generate_keys(engine, GPUCRYPT_KEM_NTRU_HPS2048509, keys, 1));
  FAILS(gpucrypt_kem_export_seed(keys[0], &bytes), UNSUITABLE_KEY, "ML-KEM alone");
  FAILS(gpucrypt_kem_encapsulate_encoded(engine, GPUCRYPT_KEM_NTRU_HPS2048509, &in, ROWS_OUT(ciphertexts, NULL),
                                         ROWS_OUT(sent, NULL)),
        INVALID_ARGUMENT, "ML-KEM alone");
  gpucrypt_kem_key_free(keys[0]);
  FAILS(gpucrypt_kem_generate_keys(engine, 8, keys, kItems), INVALID_ARGUMENT, "no KEM 8");
  CHECK(keys[kItems - 1] == NULL);
}

void test_kems(void) {
  check_batches_of_keys();
  gpucrypt_kem_key* keys[COUNT(kems)];
  for (size_t i = 0; i < COUNT(kems); ++i) {
    OK(gpucrypt_kem_generate(kems[i].id, &keys[i]));
    check_kem(&kems[i], keys[i]);
  }

  // A key for each item, of mixed sets.
  uint8_t ciphertexts[kItems][kLongest], sent[kItems][kSecret], received[kItems][kSecret];
  size_t lengths[kItems];
  const gpucrypt_output out = {ciphertexts, kItems, kLongest, lengths, NULL};
  for (size_t first = 0; first <= 3; first += 3) {
    OK(gpucrypt_kem_encapsulate(engine, keys + first, kItems, &out, ROWS_OUT(sent, NULL)));
    for (size_t i = 0; i < kItems; ++i) CHECK(lengths[i] == kems[first + i].ciphertext);
    OK(gpucrypt_kem_decapsulate(engine, keys + first, kItems, &(gpucrypt_input){ciphertexts, kItems, kLongest, lengths},
                                ROWS_OUT(received, NULL)));
    CHECK(memcmp(sent, received, sizeof sent) == 0);
  }
  FAILS(gpucrypt_kem_encapsulate(engine, keys + 1, kItems, &out, ROWS_OUT(sent, NULL)), UNSUITABLE_KEY, "all NTRU's");
  FAILS(gpucrypt_kem_encapsulate(engine, keys, 1, &out, &(gpucrypt_output){sent, 2, kSecret, NULL, NULL}),
        INVALID_ARGUMENT, "same count");
  OK(gpucrypt_kem_encapsulate(engine, NULL, 0, &(gpucrypt_output){0}, &(gpucrypt_output){0}));
  FAILS(gpucrypt_kem_encapsulate(engine, keys, 1, &(gpucrypt_output){0}, &(gpucrypt_output){0}), INVALID_ARGUMENT,
        "count is 0");
  gpucrypt_status status = GPUCRYPT_STATUS_OK;
  FAILS(gpucrypt_kem_encapsulate(engine, keys, 1, &(gpucrypt_output){NULL, 1, kLongest, lengths, NULL},
                                 &(gpucrypt_output){sent, 1, kSecret, NULL, &status}),
        INVALID_ARGUMENT, "data is NULL");
  CHECK(status == GPUCRYPT_STATUS_ENGINE_FAILURE);
  for (size_t i = 0; i < COUNT(kems); ++i) gpucrypt_kem_key_free(keys[i]);
  FAILS(gpucrypt_kem_generate(8, keys), INVALID_ARGUMENT, "no KEM 8");
  CHECK(gpucrypt_kem_ciphertext_size(0) == 0 && gpucrypt_kem_ciphertext_size(8) == 0);
}
