// libgpucrypt for C, and for languages that call C. docs/c.md is the manual.
//
// Link with libgpucrypt-c.so.1. A program built against any release runs with every later one: no function, constant or
// struct here ever changes. Later releases add functions and constants, so take an unknown code for a failure.
//
// Numbers are big-endian bytes. Calls keep no pointer into the caller's buffers, throw nothing and are no cancellation
// points. Threads may share every handle. A handle keeps what it needs of others, so they may be freed in any order.
// Every *_free() takes NULL, and wipes what is secret. What may be secret is as in the C++ call of the same name.
#ifndef GPUCRYPT_H
#define GPUCRYPT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Failures

/// What a call returns. If it makes a handle and fails, it sets that handle to NULL.
typedef int32_t gpucrypt_error;
enum {
  GPUCRYPT_OK = 0,
  GPUCRYPT_ERROR_ITEM_FAILED = 1,  ///< Some item's status is not ok. The other items are good.
  GPUCRYPT_ERROR_INVALID_ARGUMENT = 2,
  GPUCRYPT_ERROR_BACKEND_UNAVAILABLE = 3,
  GPUCRYPT_ERROR_DEVICE_FAILURE = 4,
  GPUCRYPT_ERROR_IO = 5,
  GPUCRYPT_ERROR_BAD_KEY = 6,
  GPUCRYPT_ERROR_UNSUITABLE_KEY = 7,  ///< Such as a public key where a private one is needed.
  GPUCRYPT_ERROR_WRONG_PASSWORD = 8,
  GPUCRYPT_ERROR_CRYPTO_FAILURE = 9,
  GPUCRYPT_ERROR_QUEUE_CLOSED = 10,
  GPUCRYPT_ERROR_QUEUE_FULL = 11,
  GPUCRYPT_ERROR_TIMEOUT = 12,
  GPUCRYPT_ERROR_OUT_OF_MEMORY = 13,
  GPUCRYPT_ERROR_OTHER = 14
};

/// What became of one item.
typedef uint8_t gpucrypt_status;
enum {
  GPUCRYPT_STATUS_OK = 0,
  GPUCRYPT_STATUS_ZERO_MODULUS = 1,
  GPUCRYPT_STATUS_NUMBER_TOO_LARGE = 2,
  GPUCRYPT_STATUS_WRONG_LENGTH = 3,
  GPUCRYPT_STATUS_OUT_OF_RANGE = 4,
  GPUCRYPT_STATUS_MESSAGE_TOO_LONG = 5,
  GPUCRYPT_STATUS_BAD_SIGNATURE = 6,
  GPUCRYPT_STATUS_DECRYPTION_FAILED = 7,
  GPUCRYPT_STATUS_FAULT = 8,  ///< The result failed its check, and is withheld.
  GPUCRYPT_STATUS_UNSUITABLE_KEY = 9,
  GPUCRYPT_STATUS_ABANDONED = 11,
  GPUCRYPT_STATUS_ENGINE_FAILURE = 12,  ///< The call or batch failed as a whole.
  GPUCRYPT_STATUS_NO_INVERSE = 13
};

/// The cause of this thread's last failed call, or "". It lasts until the thread's next failure, or its end.
const char* gpucrypt_last_error(void);
/// A short sentence, such as "the modulus is 0". It lasts for ever, as does the next.
const char* gpucrypt_status_message(gpucrypt_status status);
/// Such as "0.2.0".
const char* gpucrypt_version(void);

// Buffers

/// One operand of a batch: `count` items, of which item i starts at `data + i * width`. A count of 1 serves all items.
typedef struct gpucrypt_input {
  const void* data;
  size_t count;
  size_t width;
  /// NULL if every item has `width` bytes. Otherwise their lengths; with a `width` of 0 they then lie end to end.
  /// With neither, `data` must be NULL and the items are empty, so that a width which was left out is noticed.
  const size_t* lengths;
} gpucrypt_input;

/// Room for `count` results, which is how many items the call has. Result i starts at `data + i * width`, and the rest
/// of its `width` bytes become zeros, as do all of a failed item's. It may lie over an input. If the whole call fails,
/// only `statuses` is written. A count of 0 is refused unless the call's first input is empty too.
typedef struct gpucrypt_output {
  void* data;
  size_t count;
  size_t width;
  /// Gets each result's length. It may be NULL if every result has exactly `width` bytes.
  size_t* lengths;
  /// Gets each item's status, also if the whole call fails. It may be NULL.
  gpucrypt_status* statuses;
} gpucrypt_output;

/// Bytes that the library made, such as a key to store.
typedef struct gpucrypt_bytes gpucrypt_bytes;
const uint8_t* gpucrypt_bytes_data(const gpucrypt_bytes* bytes);
size_t gpucrypt_bytes_size(const gpucrypt_bytes* bytes);
void gpucrypt_bytes_free(gpucrypt_bytes* bytes);

/// Calls take a list of these, which may be NULL and 0. One that the call does not know is an error.
typedef struct gpucrypt_option {
  int64_t name;
  int64_t value;
} gpucrypt_option;

// Engines

/// Runs batches. Make one and keep it. Making one starts no thread and touches no GPU.
typedef struct gpucrypt_engine gpucrypt_engine;

enum {
  GPUCRYPT_ENGINE_BACKEND = 100,              ///< a GPUCRYPT_BACKEND_*
  GPUCRYPT_ENGINE_THREADS = 101,              ///< By default, and with 0, one for each core.
  GPUCRYPT_ENGINE_DEVICE = 102,               ///< A CUDA device's number. Repeat it for several. By default, all.
  GPUCRYPT_ENGINE_DEVICE_MEMORY_LIMIT = 103,  ///< in bytes
  GPUCRYPT_ENGINE_DEVICE_TIMEOUT_MS = 104,
  GPUCRYPT_ENGINE_SELF_TUNING = 105  ///< 0 or 1
};
enum {
  GPUCRYPT_BACKEND_AUTOMATIC = 0,
  GPUCRYPT_BACKEND_CUDA = 1,
  GPUCRYPT_BACKEND_CPU = 2,
  GPUCRYPT_BACKEND_REFERENCE = 3
};
enum {
  GPUCRYPT_COUNTER_CUDA_ITEMS = 1,
  GPUCRYPT_COUNTER_CPU_ITEMS = 2,
  GPUCRYPT_COUNTER_REFERENCE_ITEMS = 3,
  GPUCRYPT_COUNTER_GMP_ITEMS = 4,
  GPUCRYPT_COUNTER_CUDA_FAILURES = 5,
  GPUCRYPT_COUNTER_FAULTS = 6
};

gpucrypt_error gpucrypt_engine_new(const gpucrypt_option* options, size_t option_count, gpucrypt_engine** engine);
/// A GPUCRYPT_COUNTER_*: a total since the engine was made.
gpucrypt_error gpucrypt_engine_counter(const gpucrypt_engine* engine, int32_t counter, uint64_t* value);
void gpucrypt_engine_free(gpucrypt_engine* engine);

// Powers

/// base^exponent mod modulus, in as many bytes as the modulus was passed in. With an odd modulus all three may be
/// secret, but for their lengths.
gpucrypt_error gpucrypt_power(const gpucrypt_engine* engine, const gpucrypt_input* bases,
                              const gpucrypt_input* exponents, const gpucrypt_input* moduli,
                              const gpucrypt_output* results);

// RSA

/// A public key, or a private one, which also serves as its public key.
typedef struct gpucrypt_rsa_key gpucrypt_rsa_key;

/// From PKCS#1 or PKCS#8 as PEM or DER, PKCS#12 or a JWK. `password` may be NULL.
gpucrypt_error gpucrypt_rsa_parse_private(const void* data, size_t size, const void* password, size_t password_size,
                                          gpucrypt_rsa_key** key);
/// From a public key, a certificate, or an unencrypted private key.
gpucrypt_error gpucrypt_rsa_parse_public(const void* data, size_t size, gpucrypt_rsa_key** key);
/// A new private key as PKCS#8 PEM, to store and to parse.
gpucrypt_error gpucrypt_rsa_generate_pem(const gpucrypt_engine* engine, size_t bits, gpucrypt_bytes** pem);
/// A "PUBLIC KEY" block of PEM.
gpucrypt_error gpucrypt_rsa_export_public(const gpucrypt_rsa_key* key, gpucrypt_bytes** pem);
/// The bytes of its modulus, and so of a signature or a ciphertext. 0 for NULL.
size_t gpucrypt_rsa_key_size(const gpucrypt_rsa_key* key);
void gpucrypt_rsa_key_free(gpucrypt_rsa_key* key);

/// A padding and its settings.
typedef struct gpucrypt_rsa_scheme gpucrypt_rsa_scheme;

enum {
  GPUCRYPT_PADDING_PSS = 1,
  GPUCRYPT_PADDING_PKCS1_SIGNATURE = 2,
  GPUCRYPT_PADDING_OAEP = 3,
  /// With implicit rejection: a ciphertext with bad padding does not fail, but gives bytes that look random.
  GPUCRYPT_PADDING_PKCS1_ENCRYPTION = 4,
  /// Signs, encrypts and decrypts blocks as long as the modulus. Whoever chooses them can do anything with the key.
  GPUCRYPT_PADDING_NONE = 5
};
enum {
  GPUCRYPT_RSA_HASH = 200,         ///< A GPUCRYPT_HASH_*. By default, SHA-256.
  GPUCRYPT_RSA_MGF1_HASH = 201,    ///< For PSS and OAEP. By default, the same.
  GPUCRYPT_RSA_SALT_LENGTH = 202,  ///< For PSS. By default signing takes the digest's length, and verifying any.
  GPUCRYPT_RSA_PREHASHED = 203,    ///< 1 if the messages to sign or verify are digests already.
  GPUCRYPT_RSA_BLINDING = 204      ///< 1 to blind private operations.
};
enum {
  GPUCRYPT_HASH_SHA1 = 1,
  GPUCRYPT_HASH_SHA224 = 2,
  GPUCRYPT_HASH_SHA256 = 3,
  GPUCRYPT_HASH_SHA384 = 4,
  GPUCRYPT_HASH_SHA512 = 5,
  GPUCRYPT_HASH_SHA512_224 = 6,
  GPUCRYPT_HASH_SHA512_256 = 7,
  GPUCRYPT_HASH_SHA3_224 = 8,
  GPUCRYPT_HASH_SHA3_256 = 9,
  GPUCRYPT_HASH_SHA3_384 = 10,
  GPUCRYPT_HASH_SHA3_512 = 11
};

/// Only OAEP has a label, which may be NULL and 0.
gpucrypt_error gpucrypt_rsa_scheme_new(int32_t padding, const gpucrypt_option* options, size_t option_count,
                                       const void* label, size_t label_size, gpucrypt_rsa_scheme** scheme);
void gpucrypt_rsa_scheme_free(gpucrypt_rsa_scheme* scheme);

// Here and for the KEMs, there is one key for all items or one for each. Sizes may be mixed.

gpucrypt_error gpucrypt_rsa_sign(const gpucrypt_engine* engine, gpucrypt_rsa_key* const* keys, size_t key_count,
                                 const gpucrypt_rsa_scheme* scheme, const gpucrypt_input* messages,
                                 const gpucrypt_output* signatures);
/// GPUCRYPT_OK only if all `count` signatures are valid. `statuses` may be NULL.
gpucrypt_error gpucrypt_rsa_verify(const gpucrypt_engine* engine, gpucrypt_rsa_key* const* keys, size_t key_count,
                                   const gpucrypt_rsa_scheme* scheme, const gpucrypt_input* messages,
                                   const gpucrypt_input* signatures, size_t count, gpucrypt_status* statuses);
gpucrypt_error gpucrypt_rsa_encrypt(const gpucrypt_engine* engine, gpucrypt_rsa_key* const* keys, size_t key_count,
                                    const gpucrypt_rsa_scheme* scheme, const gpucrypt_input* messages,
                                    const gpucrypt_output* ciphertexts);
/// Each message needs room for its key's size, and a padded one needs `lengths`. No branch or address depends on those.
gpucrypt_error gpucrypt_rsa_decrypt(const gpucrypt_engine* engine, gpucrypt_rsa_key* const* keys, size_t key_count,
                                    const gpucrypt_rsa_scheme* scheme, const gpucrypt_input* ciphertexts,
                                    const gpucrypt_output* messages);

// Key encapsulation

/// A public key, or a private one, which also serves as its public key.
typedef struct gpucrypt_kem_key gpucrypt_kem_key;

enum {
  GPUCRYPT_KEM_MLKEM512 = 1,
  GPUCRYPT_KEM_MLKEM768 = 2,
  GPUCRYPT_KEM_MLKEM1024 = 3,
  GPUCRYPT_KEM_NTRU_HPS2048509 = 4,
  GPUCRYPT_KEM_NTRU_HPS2048677 = 5,
  GPUCRYPT_KEM_NTRU_HPS4096821 = 6,
  GPUCRYPT_KEM_NTRU_HRSS701 = 7
};
/// For each of those.
enum { GPUCRYPT_KEM_SECRET_SIZE = 32 };
/// For ML-KEM.
enum { GPUCRYPT_KEM_SEED_SIZE = 64 };

/// 0 if `kem` is no GPUCRYPT_KEM_*.
size_t gpucrypt_kem_ciphertext_size(int32_t kem);
gpucrypt_error gpucrypt_kem_generate(int32_t kem, gpucrypt_kem_key** key);
/// Fills `keys` with `count` new keys, each to be freed, or with NULL if it fails. ML-KEM's are made in a batch.
gpucrypt_error gpucrypt_kem_generate_keys(const gpucrypt_engine* engine, int32_t kem, gpucrypt_kem_key** keys,
                                          size_t count);
/// These read the encoding of the KEM's specification. For ML-KEM they also read PEM and DER, and the first a raw seed.
/// So they are for files. For a peer's bytes, see gpucrypt_kem_encapsulate_encoded().
gpucrypt_error gpucrypt_kem_parse_private(int32_t kem, const void* data, size_t size, gpucrypt_kem_key** key);
gpucrypt_error gpucrypt_kem_parse_public(int32_t kem, const void* data, size_t size, gpucrypt_kem_key** key);
/// These write the encoding of the KEM's specification.
gpucrypt_error gpucrypt_kem_export_private(const gpucrypt_kem_key* key, gpucrypt_bytes** encoded);
gpucrypt_error gpucrypt_kem_export_public(const gpucrypt_kem_key* key, gpucrypt_bytes** encoded);
/// These are for ML-KEM alone. A key that came in the expanded form has no seed, and its PEM has that form.
gpucrypt_error gpucrypt_kem_export_seed(const gpucrypt_kem_key* key, gpucrypt_bytes** seed);
gpucrypt_error gpucrypt_kem_export_private_pem(const gpucrypt_kem_key* key, gpucrypt_bytes** pem);
gpucrypt_error gpucrypt_kem_export_public_pem(const gpucrypt_kem_key* key, gpucrypt_bytes** pem);
void gpucrypt_kem_key_free(gpucrypt_kem_key* key);

/// New secrets, each with its ciphertext. One call's keys are all ML-KEM's or all NTRU's.
gpucrypt_error gpucrypt_kem_encapsulate(const gpucrypt_engine* engine, gpucrypt_kem_key* const* keys, size_t key_count,
                                        const gpucrypt_output* ciphertexts, const gpucrypt_output* secrets);
/// The same for ML-KEM's public keys in the standard's encoding. One that fails its checks fails alone.
gpucrypt_error gpucrypt_kem_encapsulate_encoded(const gpucrypt_engine* engine, int32_t kem, const gpucrypt_input* keys,
                                                const gpucrypt_output* ciphertexts, const gpucrypt_output* secrets);
/// A ciphertext that is not genuine is no error: it gives an unrelated secret.
gpucrypt_error gpucrypt_kem_decapsulate(const gpucrypt_engine* engine, gpucrypt_kem_key* const* keys, size_t key_count,
                                        const gpucrypt_input* ciphertexts, const gpucrypt_output* secrets);

// Paillier, with g = n + 1

/// A public key, or a private one, which also serves as its public key and encrypts faster.
typedef struct gpucrypt_paillier_key gpucrypt_paillier_key;

gpucrypt_error gpucrypt_paillier_generate(const gpucrypt_engine* engine, size_t bits, gpucrypt_paillier_key** key);
gpucrypt_error gpucrypt_paillier_from_primes(const gpucrypt_engine* engine, const void* p, size_t p_size, const void* q,
                                             size_t q_size, gpucrypt_paillier_key** key);
gpucrypt_error gpucrypt_paillier_from_modulus(const void* n, size_t size, gpucrypt_paillier_key** key);
/// These four read and write the library's own binary forms, as C++ and Python do. Neither is encrypted.
gpucrypt_error gpucrypt_paillier_parse_private(const gpucrypt_engine* engine, const void* data, size_t size,
                                               gpucrypt_paillier_key** key);
gpucrypt_error gpucrypt_paillier_parse_public(const void* data, size_t size, gpucrypt_paillier_key** key);
gpucrypt_error gpucrypt_paillier_export_private(const gpucrypt_paillier_key* key, gpucrypt_bytes** encoded);
gpucrypt_error gpucrypt_paillier_export_public(const gpucrypt_paillier_key* key, gpucrypt_bytes** encoded);
gpucrypt_error gpucrypt_paillier_modulus(const gpucrypt_paillier_key* key, gpucrypt_bytes** n);
/// The bytes of n, and so of a decrypted number. A ciphertext has twice as many. 0 for NULL.
size_t gpucrypt_paillier_key_size(const gpucrypt_paillier_key* key);
void gpucrypt_paillier_key_free(gpucrypt_paillier_key* key);

enum {
  /// 0 saves the cost of an encryption for each result, which then shows how it was computed. By default, 1.
  GPUCRYPT_PAILLIER_RERANDOMIZE = 300
};

/// Plaintexts and factors are below n, and may be passed in any width. Ciphertexts need twice the key's size, or
/// `lengths`.
gpucrypt_error gpucrypt_paillier_encrypt(const gpucrypt_engine* engine, const gpucrypt_paillier_key* key,
                                         const gpucrypt_input* plaintexts, const gpucrypt_output* ciphertexts);
gpucrypt_error gpucrypt_paillier_decrypt(const gpucrypt_engine* engine, const gpucrypt_paillier_key* key,
                                         const gpucrypt_input* ciphertexts, const gpucrypt_output* plaintexts);
/// Ciphertexts of the sums, modulo n.
gpucrypt_error gpucrypt_paillier_add(const gpucrypt_engine* engine, const gpucrypt_paillier_key* key,
                                     const gpucrypt_input* left, const gpucrypt_input* right,
                                     const gpucrypt_option* options, size_t option_count, const gpucrypt_output* sums);
/// Ciphertexts of the products with plain factors, modulo n.
gpucrypt_error gpucrypt_paillier_multiply(const gpucrypt_engine* engine, const gpucrypt_paillier_key* key,
                                          const gpucrypt_input* ciphertexts, const gpucrypt_input* factors,
                                          const gpucrypt_option* options, size_t option_count,
                                          const gpucrypt_output* products);

// The queue, which turns single requests from any threads into batches

/// One item of a batch call, with its own copy of the input. It may be submitted any number of times, and freed at
/// once.
typedef struct gpucrypt_request gpucrypt_request;

gpucrypt_error gpucrypt_power_request(const void* base, size_t base_size, const void* exponent, size_t exponent_size,
                                      const void* modulus, size_t modulus_size, gpucrypt_request** request);
gpucrypt_error gpucrypt_rsa_sign_request(const gpucrypt_rsa_key* key, const gpucrypt_rsa_scheme* scheme,
                                         const void* message, size_t size, gpucrypt_request** request);
gpucrypt_error gpucrypt_rsa_verify_request(const gpucrypt_rsa_key* key, const gpucrypt_rsa_scheme* scheme,
                                           const void* message, size_t size, const void* signature,
                                           size_t signature_size, gpucrypt_request** request);
gpucrypt_error gpucrypt_rsa_encrypt_request(const gpucrypt_rsa_key* key, const gpucrypt_rsa_scheme* scheme,
                                            const void* message, size_t size, gpucrypt_request** request);
gpucrypt_error gpucrypt_rsa_decrypt_request(const gpucrypt_rsa_key* key, const gpucrypt_rsa_scheme* scheme,
                                            const void* ciphertext, size_t size, gpucrypt_request** request);
/// For ML-KEM alone. The result's bytes are the public key, and its secret is the private key's seed.
gpucrypt_error gpucrypt_kem_generate_request(int32_t kem, gpucrypt_request** request);
/// For these two, the result's bytes are the ciphertext.
gpucrypt_error gpucrypt_kem_encapsulate_encoded_request(int32_t kem, const void* key, size_t size,
                                                        gpucrypt_request** request);
gpucrypt_error gpucrypt_kem_encapsulate_request(const gpucrypt_kem_key* key, gpucrypt_request** request);
/// The result's bytes are the shared secret. Do not send them.
gpucrypt_error gpucrypt_kem_decapsulate_request(const gpucrypt_kem_key* key, const void* ciphertext, size_t size,
                                                gpucrypt_request** request);
void gpucrypt_request_free(gpucrypt_request* request);

/// What became of a request. It belongs to its future, or lasts until its callback returns.
typedef struct gpucrypt_result gpucrypt_result;

gpucrypt_status gpucrypt_result_status(const gpucrypt_result* result);
/// Points into the result. If that failed, gives NULL and 0, and GPUCRYPT_ERROR_ITEM_FAILED.
gpucrypt_error gpucrypt_result_bytes(const gpucrypt_result* result, const uint8_t** data, size_t* size);
/// Copies a KEM's shared secret or a new key's seed, which must have `size` bytes.
gpucrypt_error gpucrypt_result_secret(const gpucrypt_result* result, void* secret, size_t size);

/// A result to wait for.
typedef struct gpucrypt_future gpucrypt_future;

/// Waits so many microseconds, or without end if they are negative. Unless the time runs out it sets `result`, and
/// returns GPUCRYPT_OK or GPUCRYPT_ERROR_ITEM_FAILED.
gpucrypt_error gpucrypt_future_wait(const gpucrypt_future* future, int64_t timeout_us, const gpucrypt_result** result);
/// Abandons the request if it is not complete.
void gpucrypt_future_free(gpucrypt_future* future);

/// Is called exactly once for an accepted request. It must return, and neither jump nor unwind.
typedef void (*gpucrypt_callback)(const gpucrypt_result* result, void* context);

/// The means to abandon a request that has a callback.
typedef struct gpucrypt_ticket gpucrypt_ticket;

/// Calls the callback now with GPUCRYPT_STATUS_ABANDONED, unless it has been called. If another thread is in it, waits
/// for that, so its context may be freed afterwards. Called from inside any callback, it does not wait.
void gpucrypt_ticket_abandon(const gpucrypt_ticket* ticket);
/// The request goes on.
void gpucrypt_ticket_free(gpucrypt_ticket* ticket);

/// Brings callbacks to an event loop's thread.
typedef struct gpucrypt_mailbox gpucrypt_mailbox;

gpucrypt_error gpucrypt_mailbox_new(gpucrypt_mailbox** mailbox);
/// Readable while there is something to deliver. Poll it, and neither read nor close it. -1 for NULL.
int gpucrypt_mailbox_fd(const gpucrypt_mailbox* mailbox);
/// Calls the callbacks whose results have arrived. It never waits. `delivered` may be NULL.
gpucrypt_error gpucrypt_mailbox_deliver(gpucrypt_mailbox* mailbox, size_t* delivered);
/// Delivers what has arrived, and abandons the rest.
void gpucrypt_mailbox_free(gpucrypt_mailbox* mailbox);

typedef struct gpucrypt_queue gpucrypt_queue;

enum {
  GPUCRYPT_QUEUE_MAX_WAIT_US = 400,  ///< How long a request may wait for others in a busy queue.
  GPUCRYPT_QUEUE_MAX_BATCH = 401,
  GPUCRYPT_QUEUE_CAPACITY = 402,
  GPUCRYPT_QUEUE_LINGER = 403,       ///< 1 lets an idle queue wait too, if others are expected.
  GPUCRYPT_QUEUE_MAX_IDLE_MS = 404,  ///< If given, a thread ends after so long without work.
  /// 1 makes submitting to a full queue fail with GPUCRYPT_ERROR_QUEUE_FULL. By default it waits for room.
  GPUCRYPT_QUEUE_REFUSE_WHEN_FULL = 405
};

gpucrypt_error gpucrypt_queue_new(const gpucrypt_engine* engine, const gpucrypt_option* options, size_t option_count,
                                  gpucrypt_queue** queue);
gpucrypt_error gpucrypt_queue_submit(gpucrypt_queue* queue, const gpucrypt_request* request, gpucrypt_future** future);
/// The callback runs in gpucrypt_mailbox_deliver() or, if `mailbox` is NULL, on a thread of the queue, perhaps before
/// this returns. It never runs if this fails. `ticket` may be NULL.
gpucrypt_error gpucrypt_queue_submit_callback(gpucrypt_queue* queue, const gpucrypt_request* request,
                                              gpucrypt_mailbox* mailbox, gpucrypt_callback callback, void* context,
                                              gpucrypt_ticket** ticket);
/// Computes all that was accepted, and ends the queue's threads. Inside a callback, it returns without waiting.
void gpucrypt_queue_close(gpucrypt_queue* queue);
/// Closes it first.
void gpucrypt_queue_free(gpucrypt_queue* queue);

#ifdef __cplusplus
}
#endif

#endif
