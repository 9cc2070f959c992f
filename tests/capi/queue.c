#include <poll.h>
#include <pthread.h>
#include <semaphore.h>

#include "check.h"

enum { kSize = 96, kSecret = GPUCRYPT_KEM_SECRET_SIZE };

static gpucrypt_queue* queue;

// The answer to a request.
typedef struct {
  gpucrypt_error error;
  gpucrypt_status status;
  size_t size;
  uint8_t bytes[1568];
  bool has_secret;
  uint8_t secret[kSecret];
} Answer;

// Frees the request.
static Answer answer_to(gpucrypt_request* request) {
  gpucrypt_future* future = NULL;
  OK(gpucrypt_queue_submit(queue, request, &future));
  gpucrypt_request_free(request);
  const gpucrypt_result* result = NULL;
  Answer answer = {.error = gpucrypt_future_wait(future, -1, &result)};
  answer.status = gpucrypt_result_status(result);
  const uint8_t* bytes = NULL;
  CHECK(gpucrypt_result_bytes(result, &bytes, &answer.size) == answer.error && answer.size <= sizeof answer.bytes);
  if (answer.size != 0) memcpy(answer.bytes, bytes, answer.size);
  CHECK(gpucrypt_result_secret(result, answer.secret, kSecret - 1) != GPUCRYPT_OK);
  answer.has_secret = gpucrypt_result_secret(result, answer.secret, kSecret) == GPUCRYPT_OK;
  gpucrypt_future_free(future);
  return answer;
}

static gpucrypt_request* cube_request(uint8_t base) {
  gpucrypt_request* request = NULL;
  OK(gpucrypt_power_request(&base, 1, "\3", 1, "\373", 1, &request));  // mod 251
  return request;
}

static void* ask_for_cubes(void* unused) {
  for (int n = 0; n < 100; ++n) {
    const Answer answer = answer_to(cube_request((uint8_t)n));
    CHECK(answer.size == 1 && answer.bytes[0] == n * n * n % 251 && !answer.has_secret);
  }
  return unused;
}

// Each is held to the batch call, which rsa.c holds to libcrypto.
static void check_rsa_requests(void) {
  const RsaKey key = new_rsa_key(8 * kSize);
  const uint8_t text[kSize] = {0, 1, 2};
  gpucrypt_request* request = NULL;
  for (int way = 0; way < 3; ++way) {
    gpucrypt_rsa_scheme* scheme =
        way == 2 ? new_scheme(GPUCRYPT_PADDING_NONE, NULL, 0)
                 : new_scheme(GPUCRYPT_PADDING_PKCS1_SIGNATURE, &(gpucrypt_option){GPUCRYPT_RSA_PREHASHED, way}, 1);
    const size_t size = way == 1 ? 32 : kSize;
    uint8_t expected[1][kSize];
    OK(gpucrypt_rsa_sign(engine, &key.ours, 1, scheme, ONE_IN(text, size), ROWS_OUT(expected, NULL)));
    OK(gpucrypt_rsa_sign_request(key.ours, scheme, text, size, &request));
    const Answer signature = answer_to(request);
    CHECK(signature.size == kSize && memcmp(signature.bytes, expected, kSize) == 0);
    for (int damage = 0; way < 2 && damage < 2; ++damage) {
      expected[0][5] ^= damage;
      OK(gpucrypt_rsa_verify_request(key.ours, scheme, text, size, expected, kSize, &request));
      const Answer verdict = answer_to(request);
      CHECK(verdict.error == (damage ? GPUCRYPT_ERROR_ITEM_FAILED : GPUCRYPT_OK));
      CHECK(verdict.status == (damage ? GPUCRYPT_STATUS_BAD_SIGNATURE : GPUCRYPT_STATUS_OK));
    }
    gpucrypt_rsa_scheme_free(scheme);
  }

  gpucrypt_rsa_scheme* oaep = new_scheme(GPUCRYPT_PADDING_OAEP, NULL, 0);
  FAILS(gpucrypt_rsa_sign_request(key.ours, oaep, text, 3, &request), INVALID_ARGUMENT, "PSS or PKCS#1");
  OK(gpucrypt_rsa_encrypt_request(key.ours, oaep, "secret", 6, &request));
  const Answer sealed = answer_to(request);
  OK(gpucrypt_rsa_decrypt_request(key.ours, oaep, sealed.bytes, sealed.size, &request));
  gpucrypt_rsa_scheme_free(oaep);  // the request keeps both
  free_rsa_key(key);
  const Answer opened = answer_to(request);
  CHECK(opened.size == 6 && memcmp(opened.bytes, "secret", 6) == 0);
}

static void check_kem_requests(int32_t kem) {
  gpucrypt_kem_key* key = NULL;
  gpucrypt_request* request = NULL;
  OK(gpucrypt_kem_generate(kem, &key));
  OK(gpucrypt_kem_encapsulate_request(key, &request));
  const Answer sent = answer_to(request);
  OK(gpucrypt_kem_decapsulate_request(key, sent.bytes, sent.size, &request));
  const Answer received = answer_to(request);
  uint8_t expected[1][kSecret];
  OK(gpucrypt_kem_decapsulate(engine, &key, 1, ONE_IN(sent.bytes, sent.size), ROWS_OUT(expected, NULL)));
  CHECK(sent.has_secret && memcmp(sent.secret, expected, kSecret) == 0);
  CHECK(received.has_secret && memcmp(received.secret, expected, kSecret) == 0);
  gpucrypt_kem_key_free(key);
}

static void check_requests_with_encoded_keys(void) {
  gpucrypt_request *for_a_key = NULL, *request = NULL;
  gpucrypt_future* future = NULL;
  const gpucrypt_result* result = NULL;
  const uint8_t* encoded = NULL;
  size_t size = 0;
  uint8_t seed[GPUCRYPT_KEM_SEED_SIZE], expected[1][kSecret];
  OK(gpucrypt_kem_generate_request(GPUCRYPT_KEM_MLKEM768, &for_a_key));
  OK(gpucrypt_queue_submit(queue, for_a_key, &future));
  OK(gpucrypt_future_wait(future, -1, &result));
  OK(gpucrypt_result_bytes(result, &encoded, &size));
  OK(gpucrypt_result_secret(result, seed, sizeof seed));
  OK(gpucrypt_kem_encapsulate_encoded_request(GPUCRYPT_KEM_MLKEM768, encoded, size, &request));
  const Answer sent = answer_to(request);
  gpucrypt_kem_key* key = NULL;
  OK(gpucrypt_kem_parse_private(GPUCRYPT_KEM_MLKEM768, seed, sizeof seed, &key));
  OK(gpucrypt_kem_decapsulate(engine, &key, 1, ONE_IN(sent.bytes, sent.size), ROWS_OUT(expected, NULL)));
  CHECK(sent.has_secret && memcmp(sent.secret, expected, kSecret) == 0);
  gpucrypt_kem_key_free(key);
  gpucrypt_future_free(future);
  gpucrypt_request_free(for_a_key);
}

void test_futures(void) {
  const gpucrypt_option options[] = {{GPUCRYPT_QUEUE_MAX_WAIT_US, 100},
                                     {GPUCRYPT_QUEUE_MAX_BATCH, 8},
                                     {GPUCRYPT_QUEUE_CAPACITY, 2},
                                     {GPUCRYPT_QUEUE_LINGER, 1},
                                     {GPUCRYPT_QUEUE_MAX_IDLE_MS, 1000}};
  FAILS(gpucrypt_queue_new(engine, &(gpucrypt_option){GPUCRYPT_QUEUE_CAPACITY, 0}, 1, &queue), INVALID_ARGUMENT,
        "capacity");
  OK(gpucrypt_queue_new(engine, options, COUNT(options), &queue));
  pthread_t clients[4];
  for (size_t i = 0; i < COUNT(clients); ++i) CHECK(pthread_create(&clients[i], NULL, ask_for_cubes, NULL) == 0);
  check_rsa_requests();
  check_kem_requests(GPUCRYPT_KEM_MLKEM768);
  check_requests_with_encoded_keys();
  check_kem_requests(GPUCRYPT_KEM_NTRU_HPS2048509);
  for (size_t i = 0; i < COUNT(clients); ++i) CHECK(pthread_join(clients[i], NULL) == 0);
  gpucrypt_queue_free(queue);
}

typedef struct {
  int calls;
  gpucrypt_status status;
  pthread_t thread;
} Record;

static void note(const gpucrypt_result* result, void* context) {
  Record* record = context;
  *record = (Record){record->calls + 1, gpucrypt_result_status(result), pthread_self()};
}

// Keeps the queue's only thread, so that what is submitted meanwhile has to wait.
static sem_t reached, lifted;
static void obstruct(const gpucrypt_result* result, void* context) {
  note(result, context);
  sem_post(&reached);
  CHECK(sem_wait(&lifted) == 0);
}

void test_callbacks(void) {
  const gpucrypt_option options[] = {{GPUCRYPT_QUEUE_CAPACITY, 3}, {GPUCRYPT_QUEUE_REFUSE_WHEN_FULL, 1}};
  OK(gpucrypt_queue_new(engine, options, COUNT(options), &queue));
  gpucrypt_mailbox* mailbox = NULL;
  OK(gpucrypt_mailbox_new(&mailbox));
  gpucrypt_request* request = cube_request(2);
  Record first = {0}, mailed = {0}, abandoned = {0}, refused = {0};
  CHECK(sem_init(&reached, 0, 0) == 0 && sem_init(&lifted, 0, 0) == 0);
  OK(gpucrypt_queue_submit_callback(queue, request, NULL, obstruct, &first, NULL));
  CHECK(sem_wait(&reached) == 0 && first.status == GPUCRYPT_STATUS_OK && !pthread_equal(first.thread, pthread_self()));

  gpucrypt_future *future = NULL, *no_future = NULL;
  gpucrypt_ticket *ticket = NULL, *no_ticket = NULL;
  const gpucrypt_result* result = NULL;
  OK(gpucrypt_queue_submit(queue, request, &future));
  OK(gpucrypt_queue_submit_callback(queue, request, mailbox, note, &mailed, NULL));
  OK(gpucrypt_queue_submit_callback(queue, request, NULL, note, &abandoned, &ticket));
  FAILS(gpucrypt_queue_submit(queue, request, &no_future), QUEUE_FULL, "full");
  FAILS(gpucrypt_queue_submit_callback(queue, request, NULL, note, &refused, &no_ticket), QUEUE_FULL, "full");
  FAILS(gpucrypt_queue_submit_callback(queue, request, NULL, NULL, NULL, NULL), INVALID_ARGUMENT, "callback is NULL");
  FAILS(gpucrypt_future_wait(future, 0, &result), TIMEOUT, "yet");
  FAILS(gpucrypt_future_wait(future, 1000, &result), TIMEOUT, "yet");
  CHECK(no_future == NULL && no_ticket == NULL && result == NULL);
  gpucrypt_ticket_abandon(ticket);
  CHECK(abandoned.calls == 1 && abandoned.status == GPUCRYPT_STATUS_ABANDONED);

  sem_post(&lifted);
  OK(gpucrypt_future_wait(future, INT64_MAX, &result));
  CHECK(poll(&(struct pollfd){.fd = gpucrypt_mailbox_fd(mailbox), .events = POLLIN}, 1, -1) == 1 && mailed.calls == 0);
  size_t delivered = 0;
  OK(gpucrypt_mailbox_deliver(mailbox, &delivered));
  CHECK(delivered == 1 && mailed.status == GPUCRYPT_STATUS_OK && pthread_equal(mailed.thread, pthread_self()));

  gpucrypt_queue_close(queue);
  FAILS(gpucrypt_queue_submit(queue, request, &no_future), QUEUE_CLOSED, "closed");
  gpucrypt_queue_free(queue);
  CHECK(first.calls == 1 && mailed.calls == 1 && abandoned.calls == 1 && refused.calls == 0);

  // These outlive their queue.
  const uint8_t* bytes = NULL;
  OK(gpucrypt_result_bytes(result, &bytes, &delivered));
  CHECK(delivered == 1 && bytes[0] == 8);
  gpucrypt_ticket_abandon(ticket);
  gpucrypt_ticket_free(ticket);
  gpucrypt_future_free(future);
  gpucrypt_mailbox_free(mailbox);
  gpucrypt_request_free(request);
}
