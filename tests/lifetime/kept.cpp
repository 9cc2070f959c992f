// Objects that are made from temporaries, and read after those have gone. AddressSanitizer watches.
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "gpucrypt/gpucrypt.hpp"

// AddressSanitizer's, whose header g++ lacks.
extern "C" int __sanitizer_install_malloc_and_free_hooks(  // NOLINT(*-reserved-identifier, *-identifier-naming)
    void (*on_malloc)(const volatile void*, std::size_t), void (*on_free)(const volatile void*));

namespace gpucrypt {
namespace {

Bytes make(std::uint8_t value) { return Bytes(64, value); }  // NOLINT(modernize-return-braced-init-list)

// It reads the bytes here, since the library is not compiled with the sanitizer.
void print(const char* name, ByteArgument bytes) {
  std::printf("%s ", name);
  for (const std::uint8_t byte : bytes) std::printf("%02x", byte);
  std::printf("\n");
}

void batches() {
  const Batch list = {make(0), make(1)};
  const Batch in_place = {std::string("short"), std::array<std::uint8_t, 2>{1, 2}};
  const Batch flat = Batch::flat(make(2), 32);
  const Batch range = std::vector<Bytes>{make(3)};
  const Batch copy = [] {
    const Batch original = {make(4)};
    return Batch(original);
  }();
  const modexp::Numbers one = make(5);
  const modexp::Numbers each = {make(6), make(7)};
  print("list", list[1]);
  print("string", in_place[0]);
  print("array", in_place[1]);
  print("flat", flat[1]);
  print("range", range[0]);
  print("copy", copy[0]);
  print("one", one[0]);
  print("each", each[1]);
}

void keys(const char* rsa_file, const char* ntru_file) {
  const rsa::PublicNumbers numbers = rsa::PublicKey::load(rsa_file).numbers();
  const auto [n, e] = rsa::PublicKey::load(rsa_file).numbers();
  const rsa::PublicKeys handles = rsa::PublicKey::load(rsa_file);
  const auto encoded = ntru::PublicKey::load(ntru::Params::hps2048509, ntru_file).encoded();
  print("numbers", numbers.n);
  print("bound", e);
  print("handles", handles[0].numbers().n);
  print("encoded", encoded);
}

void results() {
  const Engine engine({.backend = Backend::reference});
  Queue queue(engine);
  const auto item = modexp::power(engine, Bytes{3}, Bytes{4}, Bytes{101})[0];
  const auto bytes = queue.submit(modexp::power_request(Bytes{2}, Bytes{5}, Bytes{101})).get().bytes();
  print("item", item);
  print("bytes", bytes);
}

std::uint8_t allocations = 0;

void count_allocations() {
  const Bytes number = make(8);
  __sanitizer_install_malloc_and_free_hooks([](const volatile void*, std::size_t) { ++allocations; },
                                            [](const volatile void*) {});
  const modexp::Numbers named = number;
  const modexp::Operand<modexp::Modulus> view = ByteView(number);
  const std::array<std::uint8_t, 1> for_named = {allocations};
  const Bytes control = make(9);
  const std::array<std::uint8_t, 1> with_control = {allocations};
  print("allocations", for_named);
  print("control", with_control);
}

}  // namespace
}  // namespace gpucrypt

int main(int argc, char** argv) {
  if (argc == 3) {
    gpucrypt::batches();
    gpucrypt::keys(argv[1], argv[2]);
    gpucrypt::results();
    gpucrypt::count_allocations();
  } else {
    // The control: a plain view keeps nothing, and the sanitizer must say so.
    const gpucrypt::ByteView view = [](const gpucrypt::Bytes& bytes) {
      return gpucrypt::ByteView(bytes);
    }(gpucrypt::make(0));
    gpucrypt::print("freed", view);
  }
}
