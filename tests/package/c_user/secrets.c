// For valgrind: the C library's own copying must not branch on a decrypted message or on its length.
// With an argument, this program does so itself, which valgrind must catch.
#include <gpucrypt.h>
#include <stdio.h>
#include <stdlib.h>
#include <valgrind/memcheck.h>

static void require(gpucrypt_error error) {
  if (error == GPUCRYPT_OK) return;
  fprintf(stderr, "%s\n", gpucrypt_last_error());
  exit(1);
}

int main(int argc, char** argv) {
  (void)argv;
  static uint8_t pem[4096], block[64];
  const size_t size = fread(pem, 1, sizeof pem, stdin);  // a key of 512 bits
  gpucrypt_engine* engine = NULL;
  gpucrypt_rsa_key* key = NULL;
  gpucrypt_rsa_scheme* scheme = NULL;
  require(gpucrypt_engine_new(&(gpucrypt_option){GPUCRYPT_ENGINE_BACKEND, GPUCRYPT_BACKEND_CPU}, 1, &engine));
  require(gpucrypt_rsa_parse_private(pem, size, NULL, 0, &key));
  require(gpucrypt_rsa_scheme_new(GPUCRYPT_PADDING_PKCS1_ENCRYPTION, NULL, 0, NULL, 0, &scheme));
  size_t length = 0;
  const gpucrypt_output out = {block, 1, sizeof block, &length, NULL};
  require(gpucrypt_rsa_encrypt(engine, &key, 1, scheme, &(gpucrypt_input){"secret", 1, 6, NULL}, &out));
  VALGRIND_MAKE_MEM_UNDEFINED(block, sizeof block);  // and so is all that follows from it
  require(gpucrypt_rsa_decrypt(engine, &key, 1, scheme, &(gpucrypt_input){block, 1, sizeof block, NULL}, &out));
  if (argc == 1) VALGRIND_MAKE_MEM_DEFINED(&length, sizeof length);
  if (length != 6) return 1;
  puts("decrypted");
}
