// Powers, and through them what all calls share: buffers, errors and engines.
#include <pthread.h>
#include <stdlib.h>

#include "check.h"

enum { kItems = 19, kSize = 40 };

static void check_powers(const gpucrypt_engine* on) {
  uint8_t bases[kItems][kSize], exponents[kItems][kSize], moduli[kItems][kSize], results[kItems][kSize];
  gpucrypt_status statuses[kItems];
  fill_randomly(bases, sizeof bases);
  fill_randomly(exponents, sizeof exponents);
  fill_randomly(moduli, sizeof moduli);
  for (size_t i = 0; i < kItems; ++i) moduli[i][kSize - 1] |= 1;
  moduli[3][kSize - 1] ^= 1;
  memset(moduli[5], 0, kSize);
  memset(results, 0xff, sizeof results);
  FAILS(gpucrypt_power(on, ROWS_IN(bases), ROWS_IN(exponents), ROWS_IN(moduli), ROWS_OUT(results, statuses)),
        ITEM_FAILED, "item 5: the modulus is 0");
  for (size_t i = 0; i < kItems; ++i) {
    CHECK(statuses[i] == (i == 5 ? GPUCRYPT_STATUS_ZERO_MODULUS : GPUCRYPT_STATUS_OK));
    CHECK(i == 5 ? is_zero(results[i], kSize) : is_power(results[i], bases[i], exponents[i], moduli[i], kSize));
  }
}

static uint64_t counter(const gpucrypt_engine* of, int32_t which) {
  uint64_t value = 0;
  OK(gpucrypt_engine_counter(of, which, &value));
  return value;
}

void test_powers(void) {
  check_powers(engine);
  CHECK(counter(engine, GPUCRYPT_COUNTER_CPU_ITEMS) == kItems - 2 && counter(engine, GPUCRYPT_COUNTER_GMP_ITEMS) == 1);

  // Each operand is one for all, or one for each.
  uint8_t numbers[3][kItems][kSize], results[kItems][kSize];
  fill_randomly(numbers, sizeof numbers);
  for (unsigned each = 0; each < 8; ++each) {
    gpucrypt_input in[3];
    for (unsigned k = 0; k < 3; ++k) in[k] = (gpucrypt_input){numbers[k], each >> k & 1 ? kItems : 1, kSize, NULL};
    OK(gpucrypt_power(engine, &in[0], &in[1], &in[2], ROWS_OUT(results, NULL)));
    for (size_t i = 0; i < kItems; ++i) {
      CHECK(is_power(results[i], numbers[0][i % in[0].count], numbers[1][i % in[1].count], numbers[2][i % in[2].count],
                     kSize));
    }
  }
}

void test_buffers(void) {
  // Bases 4, 256 and 0, end to end. Moduli 497, 251 and 497, in rows.
  const gpucrypt_input bases = {(uint8_t[]){4, 1, 0}, 3, 0, (size_t[]){1, 2, 0}};
  const gpucrypt_input moduli = {(uint8_t[]){1, 0xf1, 251, 99, 1, 0xf1}, 3, 2, (size_t[]){2, 1, 2}};
  const gpucrypt_input* exponent = ONE_IN((uint8_t[]){13}, 1);
  uint8_t results[9];
  size_t lengths[3];
  gpucrypt_status statuses[3];
  memset(results, 0xff, sizeof results);
  const gpucrypt_output out = {results, 3, 3, lengths, statuses};
  OK(gpucrypt_power(engine, &bases, exponent, &moduli, &out));
  const uint8_t expected[] = {445 / 256, 445 % 256, 0, 1220703125 % 251, 0, 0, 0, 0, 0};  // 256 is 5 mod 251
  CHECK(memcmp(results, expected, sizeof results) == 0 && lengths[0] == 2 && lengths[1] == 1 && lengths[2] == 2);

  // A call that fails as a whole leaves no status ok, and no result changed.
  FAILS(gpucrypt_power(NULL, &bases, exponent, &moduli, &out), INVALID_ARGUMENT, "engine is NULL");
  for (size_t i = 0; i < 3; ++i) CHECK(statuses[i] == GPUCRYPT_STATUS_ENGINE_FAILURE);
  CHECK(memcmp(results, expected, sizeof results) == 0);

  const struct {
    gpucrypt_input input;
    const char* words;
  } inputs[] = {{{results, 2, 1, NULL}, "the count of bases is 2"},
                {{results, 0, 1, NULL}, "the count of bases is 0"},
                {{NULL, 3, 1, NULL}, "bases: data is NULL"},
                {{NULL, 1, 1, NULL}, "bases: data is NULL"},
                {{results, 3, 1, (size_t[]){1, 2, 1}}, "item 1 is longer than the width"},
                {{results, 3, 0, (size_t[]){1, SIZE_MAX, 1}}, "item 1 is longer than any memory"},
                {{results, 3, SIZE_MAX / 2, NULL}, "larger than any memory"}};
  for (size_t i = 0; i < COUNT(inputs); ++i) {
    FAILS(gpucrypt_power(engine, &inputs[i].input, exponent, &moduli, &out), INVALID_ARGUMENT, inputs[i].words);
  }
  const struct {
    gpucrypt_output output;
    const char* words;
  } outputs[] = {{{results, 3, 1, lengths, NULL}, "item 0 takes 2 bytes, but the width is 1"},
                 {{results, 3, 2, NULL, NULL}, "item 1 takes 1 bytes, but the width is 2 and lengths is NULL"},
                 {{NULL, 3, 2, lengths, NULL}, "results: data is NULL"},
                 {{results, 3, SIZE_MAX / 2, lengths, NULL}, "larger than any memory"}};
  for (size_t i = 0; i < COUNT(outputs); ++i) {
    FAILS(gpucrypt_power(engine, &bases, exponent, &moduli, &outputs[i].output), INVALID_ARGUMENT, outputs[i].words);
  }
  FAILS(gpucrypt_power(engine, NULL, exponent, &moduli, &out), INVALID_ARGUMENT, "bases is NULL");
  FAILS(gpucrypt_power(engine, &bases, exponent, &moduli, NULL), INVALID_ARGUMENT, "results is NULL");
  const gpucrypt_input many = {NULL, SIZE_MAX, 0, NULL};
  FAILS(gpucrypt_power(engine, exponent, exponent, &many, &(gpucrypt_output){.count = SIZE_MAX}), OUT_OF_MEMORY,
        "out of memory");

  const gpucrypt_input none = {0};
  OK(gpucrypt_power(engine, &none, &none, &none, &(gpucrypt_output){0}));
  OK(gpucrypt_power(engine, &none, exponent, exponent, &(gpucrypt_output){0}));
  FAILS(gpucrypt_power(engine, exponent, exponent, exponent, &(gpucrypt_output){0}), INVALID_ARGUMENT, "count is 0");

  uint8_t in_place[2][1] = {{2}, {3}};
  OK(gpucrypt_power(engine, ROWS_IN(in_place), ONE_IN("\4", 1), ONE_IN("\145", 1), ROWS_OUT(in_place, NULL)));
  CHECK(in_place[0][0] == 16 && in_place[1][0] == 81);
}

// A cancellation is pending all the while, and strikes only at the end.
static void* fail_on_another_thread(void* finished) {
  CHECK(*gpucrypt_last_error() == 0);
  gpucrypt_engine* own = NULL;
  OK(gpucrypt_engine_new(
      (gpucrypt_option[]){{GPUCRYPT_ENGINE_BACKEND, GPUCRYPT_BACKEND_CPU}, {GPUCRYPT_ENGINE_THREADS, 2}}, 2, &own));
  pthread_cancel(pthread_self());
  check_powers(own);
  gpucrypt_engine_free(own);
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
  return finished;
}

void test_engines(void) {
  const gpucrypt_option options[] = {{GPUCRYPT_ENGINE_BACKEND, GPUCRYPT_BACKEND_REFERENCE},
                                     {GPUCRYPT_ENGINE_DEVICE, 0},
                                     {GPUCRYPT_ENGINE_DEVICE_MEMORY_LIMIT, 1 << 20},
                                     {GPUCRYPT_ENGINE_DEVICE_TIMEOUT_MS, 5000},
                                     {GPUCRYPT_ENGINE_SELF_TUNING, 0}};
  gpucrypt_engine* made = NULL;
  OK(gpucrypt_engine_new(options, COUNT(options), &made));
  check_powers(made);
  CHECK(counter(made, GPUCRYPT_COUNTER_REFERENCE_ITEMS) == kItems - 2 &&
        counter(made, GPUCRYPT_COUNTER_CPU_ITEMS) == 0);
  FAILS(gpucrypt_engine_counter(made, 7, &(uint64_t){0}), INVALID_ARGUMENT, "no counter 7");
  gpucrypt_engine_free(made);

  FAILS(gpucrypt_engine_new(&(gpucrypt_option){GPUCRYPT_ENGINE_BACKEND, 4}, 1, &made), INVALID_ARGUMENT, "from 0 to 3");
  CHECK(made == NULL);
  FAILS(gpucrypt_engine_new(&(gpucrypt_option){GPUCRYPT_ENGINE_THREADS, -1}, 1, &made), INVALID_ARGUMENT,
        "GPUCRYPT_ENGINE_THREADS is -1");
  FAILS(gpucrypt_engine_new(&(gpucrypt_option){GPUCRYPT_ENGINE_SELF_TUNING, 2}, 1, &made), INVALID_ARGUMENT, "0 to 1");
  FAILS(gpucrypt_engine_new(NULL, 1, &made), INVALID_ARGUMENT, "options is NULL");
  FAILS(gpucrypt_engine_new(NULL, 0, NULL), INVALID_ARGUMENT, "NULL");
  FAILS(gpucrypt_engine_new(&(gpucrypt_option){GPUCRYPT_QUEUE_LINGER, 1}, 1, &made), INVALID_ARGUMENT,
        "no option GPUCRYPT_QUEUE_LINGER");

  pthread_t thread;
  void* ending = NULL;
  CHECK(pthread_create(&thread, NULL, fail_on_another_thread, &made) == 0 && pthread_join(thread, &ending) == 0);
  CHECK(ending == &made && strstr(gpucrypt_last_error(), "no option GPUCRYPT_QUEUE_LINGER") != NULL);

  CHECK(strcmp(gpucrypt_status_message(GPUCRYPT_STATUS_ZERO_MODULUS), "the modulus is 0") == 0);
  CHECK(strcmp(gpucrypt_status_message(255), "unknown status") == 0);
  CHECK(strspn(gpucrypt_version(), "0123456789.") >= 5);

  gpucrypt_engine_free(NULL);
  gpucrypt_bytes_free(NULL);
  gpucrypt_rsa_key_free(NULL);
  gpucrypt_rsa_scheme_free(NULL);
  gpucrypt_kem_key_free(NULL);
  gpucrypt_paillier_key_free(NULL);
  gpucrypt_request_free(NULL);
  gpucrypt_future_free(NULL);
  gpucrypt_ticket_free(NULL);
  gpucrypt_mailbox_free(NULL);
  gpucrypt_queue_free(NULL);
}

void test_cuda(void) {
  static gpucrypt_engine* on_gpu;
  OK(gpucrypt_engine_new(&(gpucrypt_option){GPUCRYPT_ENGINE_BACKEND, GPUCRYPT_BACKEND_CUDA}, 1, &on_gpu));
  const gpucrypt_input none = {0};
  if (gpucrypt_power(on_gpu, &none, &none, &none, &(gpucrypt_output){0}) == GPUCRYPT_ERROR_BACKEND_UNAVAILABLE) {
    CHECK(getenv("GPUCRYPT_TEST_NEEDS_CUDA") == NULL);
    exit(77);  // skipped
  }
  check_powers(on_gpu);
  CHECK(counter(on_gpu, GPUCRYPT_COUNTER_CUDA_ITEMS) == kItems - 2);
  gpucrypt_engine_free(on_gpu);
}
