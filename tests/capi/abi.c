// What programs that link libgpucrypt-c.so.1 rely on. This compiles only while gpucrypt.h agrees with it, and
// installed_test.py holds the header's constants and the library's names to it. Add lines, and never change one.
#include <gpucrypt.h>

typedef int32_t gpucrypt_error;
typedef uint8_t gpucrypt_status;
typedef void (*gpucrypt_callback)(const gpucrypt_result*, void*);

// Each member has one of `of` equal places, on every Linux.
#define MEMBER(record, name, type, place, of)                                                                 \
  _Static_assert(_Generic(((record*)0)->name, type: 1) && offsetof(record, name) == (place) * sizeof(type) && \
                     sizeof(record) == (of) * sizeof(type),                                                   \
                 #name)
MEMBER(gpucrypt_input, data, const void*, 0, 4);
MEMBER(gpucrypt_input, count, size_t, 1, 4);
MEMBER(gpucrypt_input, width, size_t, 2, 4);
MEMBER(gpucrypt_input, lengths, const size_t*, 3, 4);
MEMBER(gpucrypt_output, data, void*, 0, 5);
MEMBER(gpucrypt_output, count, size_t, 1, 5);
MEMBER(gpucrypt_output, width, size_t, 2, 5);
MEMBER(gpucrypt_output, lengths, size_t*, 3, 5);
MEMBER(gpucrypt_output, statuses, uint8_t*, 4, 5);
MEMBER(gpucrypt_option, name, int64_t, 0, 2);
MEMBER(gpucrypt_option, value, int64_t, 1, 2);

#define CONSTANT(name, value) _Static_assert((name) == (value), #name)
CONSTANT(GPUCRYPT_OK, 0);
CONSTANT(GPUCRYPT_ERROR_ITEM_FAILED, 1);
CONSTANT(GPUCRYPT_ERROR_INVALID_ARGUMENT, 2);
CONSTANT(GPUCRYPT_ERROR_BACKEND_UNAVAILABLE, 3);
CONSTANT(GPUCRYPT_ERROR_DEVICE_FAILURE, 4);
CONSTANT(GPUCRYPT_ERROR_IO, 5);
CONSTANT(GPUCRYPT_ERROR_BAD_KEY, 6);
CONSTANT(GPUCRYPT_ERROR_UNSUITABLE_KEY, 7);
CONSTANT(GPUCRYPT_ERROR_WRONG_PASSWORD, 8);
CONSTANT(GPUCRYPT_ERROR_CRYPTO_FAILURE, 9);
CONSTANT(GPUCRYPT_ERROR_QUEUE_CLOSED, 10);
CONSTANT(GPUCRYPT_ERROR_QUEUE_FULL, 11);
CONSTANT(GPUCRYPT_ERROR_TIMEOUT, 12);
CONSTANT(GPUCRYPT_ERROR_OUT_OF_MEMORY, 13);
CONSTANT(GPUCRYPT_ERROR_OTHER, 14);
CONSTANT(GPUCRYPT_STATUS_OK, 0);
CONSTANT(GPUCRYPT_STATUS_ZERO_MODULUS, 1);
CONSTANT(GPUCRYPT_STATUS_NUMBER_TOO_LARGE, 2);
CONSTANT(GPUCRYPT_STATUS_WRONG_LENGTH, 3);
CONSTANT(GPUCRYPT_STATUS_OUT_OF_RANGE, 4);
CONSTANT(GPUCRYPT_STATUS_MESSAGE_TOO_LONG, 5);
CONSTANT(GPUCRYPT_STATUS_BAD_SIGNATURE, 6);
CONSTANT(GPUCRYPT_STATUS_DECRYPTION_FAILED, 7);
CONSTANT(GPUCRYPT_STATUS_FAULT, 8);
CONSTANT(GPUCRYPT_STATUS_UNSUITABLE_KEY, 9);
CONSTANT(GPUCRYPT_STATUS_ABANDONED, 11);
CONSTANT(GPUCRYPT_STATUS_ENGINE_FAILURE, 12);
CONSTANT(GPUCRYPT_STATUS_NO_INVERSE, 13);
CONSTANT(GPUCRYPT_ENGINE_BACKEND, 100);
CONSTANT(GPUCRYPT_ENGINE_THREADS, 101);
CONSTANT(GPUCRYPT_ENGINE_DEVICE, 102);
CONSTANT(GPUCRYPT_ENGINE_DEVICE_MEMORY_LIMIT, 103);
CONSTANT(GPUCRYPT_ENGINE_DEVICE_TIMEOUT_MS, 104);
CONSTANT(GPUCRYPT_ENGINE_SELF_TUNING, 105);
CONSTANT(GPUCRYPT_BACKEND_AUTOMATIC, 0);
CONSTANT(GPUCRYPT_BACKEND_CUDA, 1);
CONSTANT(GPUCRYPT_BACKEND_CPU, 2);
CONSTANT(GPUCRYPT_BACKEND_REFERENCE, 3);
CONSTANT(GPUCRYPT_COUNTER_CUDA_ITEMS, 1);
CONSTANT(GPUCRYPT_COUNTER_CPU_ITEMS, 2);
CONSTANT(GPUCRYPT_COUNTER_REFERENCE_ITEMS, 3);
CONSTANT(GPUCRYPT_COUNTER_GMP_ITEMS, 4);
CONSTANT(GPUCRYPT_COUNTER_CUDA_FAILURES, 5);
CONSTANT(GPUCRYPT_COUNTER_FAULTS, 6);
CONSTANT(GPUCRYPT_PADDING_PSS, 1);
CONSTANT(GPUCRYPT_PADDING_PKCS1_SIGNATURE, 2);
CONSTANT(GPUCRYPT_PADDING_OAEP, 3);
CONSTANT(GPUCRYPT_PADDING_PKCS1_ENCRYPTION, 4);
CONSTANT(GPUCRYPT_PADDING_NONE, 5);
CONSTANT(GPUCRYPT_RSA_HASH, 200);
CONSTANT(GPUCRYPT_RSA_MGF1_HASH, 201);
CONSTANT(GPUCRYPT_RSA_SALT_LENGTH, 202);
CONSTANT(GPUCRYPT_RSA_PREHASHED, 203);
CONSTANT(GPUCRYPT_RSA_BLINDING, 204);
CONSTANT(GPUCRYPT_HASH_SHA1, 1);
CONSTANT(GPUCRYPT_HASH_SHA224, 2);
CONSTANT(GPUCRYPT_HASH_SHA256, 3);
CONSTANT(GPUCRYPT_HASH_SHA384, 4);
CONSTANT(GPUCRYPT_HASH_SHA512, 5);
CONSTANT(GPUCRYPT_HASH_SHA512_224, 6);
CONSTANT(GPUCRYPT_HASH_SHA512_256, 7);
CONSTANT(GPUCRYPT_HASH_SHA3_224, 8);
CONSTANT(GPUCRYPT_HASH_SHA3_256, 9);
CONSTANT(GPUCRYPT_HASH_SHA3_384, 10);
CONSTANT(GPUCRYPT_HASH_SHA3_512, 11);
CONSTANT(GPUCRYPT_KEM_MLKEM512, 1);
CONSTANT(GPUCRYPT_KEM_MLKEM768, 2);
CONSTANT(GPUCRYPT_KEM_MLKEM1024, 3);
CONSTANT(GPUCRYPT_KEM_NTRU_HPS2048509, 4);
CONSTANT(GPUCRYPT_KEM_NTRU_HPS2048677, 5);
CONSTANT(GPUCRYPT_KEM_NTRU_HPS4096821, 6);
CONSTANT(GPUCRYPT_KEM_NTRU_HRSS701, 7);
CONSTANT(GPUCRYPT_KEM_SECRET_SIZE, 32);
CONSTANT(GPUCRYPT_KEM_SEED_SIZE, 64);
CONSTANT(GPUCRYPT_PAILLIER_RERANDOMIZE, 300);
CONSTANT(GPUCRYPT_QUEUE_MAX_WAIT_US, 400);
CONSTANT(GPUCRYPT_QUEUE_MAX_BATCH, 401);
CONSTANT(GPUCRYPT_QUEUE_CAPACITY, 402);
CONSTANT(GPUCRYPT_QUEUE_LINGER, 403);
CONSTANT(GPUCRYPT_QUEUE_MAX_IDLE_MS, 404);
CONSTANT(GPUCRYPT_QUEUE_REFUSE_WHEN_FULL, 405);

const char* gpucrypt_last_error(void);
const char* gpucrypt_status_message(gpucrypt_status);
const char* gpucrypt_version(void);
const uint8_t* gpucrypt_bytes_data(const gpucrypt_bytes*);
size_t gpucrypt_bytes_size(const gpucrypt_bytes*);
void gpucrypt_bytes_free(gpucrypt_bytes*);
gpucrypt_error gpucrypt_engine_new(const gpucrypt_option*, size_t, gpucrypt_engine**);
gpucrypt_error gpucrypt_engine_counter(const gpucrypt_engine*, int32_t, uint64_t*);
void gpucrypt_engine_free(gpucrypt_engine*);
gpucrypt_error gpucrypt_power(const gpucrypt_engine*, const gpucrypt_input*, const gpucrypt_input*,
                              const gpucrypt_input*, const gpucrypt_output*);
gpucrypt_error gpucrypt_rsa_parse_private(const void*, size_t, const void*, size_t, gpucrypt_rsa_key**);
gpucrypt_error gpucrypt_rsa_parse_public(const void*, size_t, gpucrypt_rsa_key**);
gpucrypt_error gpucrypt_rsa_generate_pem(const gpucrypt_engine*, size_t, gpucrypt_bytes**);
gpucrypt_error gpucrypt_rsa_export_public(const gpucrypt_rsa_key*, gpucrypt_bytes**);
size_t gpucrypt_rsa_key_size(const gpucrypt_rsa_key*);
void gpucrypt_rsa_key_free(gpucrypt_rsa_key*);
gpucrypt_error gpucrypt_rsa_scheme_new(int32_t, const gpucrypt_option*, size_t, const void*, size_t,
                                       gpucrypt_rsa_scheme**);
void gpucrypt_rsa_scheme_free(gpucrypt_rsa_scheme*);
gpucrypt_error gpucrypt_rsa_sign(const gpucrypt_engine*, gpucrypt_rsa_key* const*, size_t, const gpucrypt_rsa_scheme*,
                                 const gpucrypt_input*, const gpucrypt_output*);
gpucrypt_error gpucrypt_rsa_verify(const gpucrypt_engine*, gpucrypt_rsa_key* const*, size_t, const gpucrypt_rsa_scheme*,
                                   const gpucrypt_input*, const gpucrypt_input*, size_t, gpucrypt_status*);
gpucrypt_error gpucrypt_rsa_encrypt(const gpucrypt_engine*, gpucrypt_rsa_key* const*, size_t,
                                    const gpucrypt_rsa_scheme*, const gpucrypt_input*, const gpucrypt_output*);
gpucrypt_error gpucrypt_rsa_decrypt(const gpucrypt_engine*, gpucrypt_rsa_key* const*, size_t,
                                    const gpucrypt_rsa_scheme*, const gpucrypt_input*, const gpucrypt_output*);
size_t gpucrypt_kem_ciphertext_size(int32_t);
gpucrypt_error gpucrypt_kem_generate(int32_t, gpucrypt_kem_key**);
gpucrypt_error gpucrypt_kem_parse_private(int32_t, const void*, size_t, gpucrypt_kem_key**);
gpucrypt_error gpucrypt_kem_parse_public(int32_t, const void*, size_t, gpucrypt_kem_key**);
gpucrypt_error gpucrypt_kem_export_private(const gpucrypt_kem_key*, gpucrypt_bytes**);
gpucrypt_error gpucrypt_kem_export_public(const gpucrypt_kem_key*, gpucrypt_bytes**);
gpucrypt_error gpucrypt_kem_generate_keys(const gpucrypt_engine*, int32_t, gpucrypt_kem_key**, size_t);
gpucrypt_error gpucrypt_kem_export_seed(const gpucrypt_kem_key*, gpucrypt_bytes**);
gpucrypt_error gpucrypt_kem_export_private_pem(const gpucrypt_kem_key*, gpucrypt_bytes**);
gpucrypt_error gpucrypt_kem_export_public_pem(const gpucrypt_kem_key*, gpucrypt_bytes**);
gpucrypt_error gpucrypt_kem_encapsulate_encoded(const gpucrypt_engine*, int32_t, const gpucrypt_input*,
                                                const gpucrypt_output*, const gpucrypt_output*);
void gpucrypt_kem_key_free(gpucrypt_kem_key*);
gpucrypt_error gpucrypt_kem_encapsulate(const gpucrypt_engine*, gpucrypt_kem_key* const*, size_t,
                                        const gpucrypt_output*, const gpucrypt_output*);
gpucrypt_error gpucrypt_kem_decapsulate(const gpucrypt_engine*, gpucrypt_kem_key* const*, size_t, const gpucrypt_input*,
                                        const gpucrypt_output*);
gpucrypt_error gpucrypt_paillier_generate(const gpucrypt_engine*, size_t, gpucrypt_paillier_key**);
gpucrypt_error gpucrypt_paillier_from_primes(const gpucrypt_engine*, const void*, size_t, const void*, size_t,
                                             gpucrypt_paillier_key**);
gpucrypt_error gpucrypt_paillier_from_modulus(const void*, size_t, gpucrypt_paillier_key**);
gpucrypt_error gpucrypt_paillier_parse_private(const gpucrypt_engine*, const void*, size_t, gpucrypt_paillier_key**);
gpucrypt_error gpucrypt_paillier_parse_public(const void*, size_t, gpucrypt_paillier_key**);
gpucrypt_error gpucrypt_paillier_export_private(const gpucrypt_paillier_key*, gpucrypt_bytes**);
gpucrypt_error gpucrypt_paillier_export_public(const gpucrypt_paillier_key*, gpucrypt_bytes**);
gpucrypt_error gpucrypt_paillier_modulus(const gpucrypt_paillier_key*, gpucrypt_bytes**);
size_t gpucrypt_paillier_key_size(const gpucrypt_paillier_key*);
void gpucrypt_paillier_key_free(gpucrypt_paillier_key*);
gpucrypt_error gpucrypt_paillier_encrypt(const gpucrypt_engine*, const gpucrypt_paillier_key*, const gpucrypt_input*,
                                         const gpucrypt_output*);
gpucrypt_error gpucrypt_paillier_decrypt(const gpucrypt_engine*, const gpucrypt_paillier_key*, const gpucrypt_input*,
                                         const gpucrypt_output*);
gpucrypt_error gpucrypt_paillier_add(const gpucrypt_engine*, const gpucrypt_paillier_key*, const gpucrypt_input*,
                                     const gpucrypt_input*, const gpucrypt_option*, size_t, const gpucrypt_output*);
gpucrypt_error gpucrypt_paillier_multiply(const gpucrypt_engine*, const gpucrypt_paillier_key*, const gpucrypt_input*,
                                          const gpucrypt_input*, const gpucrypt_option*, size_t,
                                          const gpucrypt_output*);
gpucrypt_error gpucrypt_power_request(const void*, size_t, const void*, size_t, const void*, size_t,
                                      gpucrypt_request**);
gpucrypt_error gpucrypt_rsa_sign_request(const gpucrypt_rsa_key*, const gpucrypt_rsa_scheme*, const void*, size_t,
                                         gpucrypt_request**);
gpucrypt_error gpucrypt_rsa_verify_request(const gpucrypt_rsa_key*, const gpucrypt_rsa_scheme*, const void*, size_t,
                                           const void*, size_t, gpucrypt_request**);
gpucrypt_error gpucrypt_rsa_encrypt_request(const gpucrypt_rsa_key*, const gpucrypt_rsa_scheme*, const void*, size_t,
                                            gpucrypt_request**);
gpucrypt_error gpucrypt_rsa_decrypt_request(const gpucrypt_rsa_key*, const gpucrypt_rsa_scheme*, const void*, size_t,
                                            gpucrypt_request**);
gpucrypt_error gpucrypt_kem_generate_request(int32_t, gpucrypt_request**);
gpucrypt_error gpucrypt_kem_encapsulate_encoded_request(int32_t, const void*, size_t, gpucrypt_request**);
gpucrypt_error gpucrypt_kem_encapsulate_request(const gpucrypt_kem_key*, gpucrypt_request**);
gpucrypt_error gpucrypt_kem_decapsulate_request(const gpucrypt_kem_key*, const void*, size_t, gpucrypt_request**);
void gpucrypt_request_free(gpucrypt_request*);
gpucrypt_status gpucrypt_result_status(const gpucrypt_result*);
gpucrypt_error gpucrypt_result_bytes(const gpucrypt_result*, const uint8_t**, size_t*);
gpucrypt_error gpucrypt_result_secret(const gpucrypt_result*, void*, size_t);
gpucrypt_error gpucrypt_future_wait(const gpucrypt_future*, int64_t, const gpucrypt_result**);
void gpucrypt_future_free(gpucrypt_future*);
void gpucrypt_ticket_abandon(const gpucrypt_ticket*);
void gpucrypt_ticket_free(gpucrypt_ticket*);
gpucrypt_error gpucrypt_mailbox_new(gpucrypt_mailbox**);
int gpucrypt_mailbox_fd(const gpucrypt_mailbox*);
gpucrypt_error gpucrypt_mailbox_deliver(gpucrypt_mailbox*, size_t*);
void gpucrypt_mailbox_free(gpucrypt_mailbox*);
gpucrypt_error gpucrypt_queue_new(const gpucrypt_engine*, const gpucrypt_option*, size_t, gpucrypt_queue**);
gpucrypt_error gpucrypt_queue_submit(gpucrypt_queue*, const gpucrypt_request*, gpucrypt_future**);
gpucrypt_error gpucrypt_queue_submit_callback(gpucrypt_queue*, const gpucrypt_request*, gpucrypt_mailbox*,
                                              gpucrypt_callback, void*, gpucrypt_ticket**);
void gpucrypt_queue_close(gpucrypt_queue*);
void gpucrypt_queue_free(gpucrypt_queue*);
