#include "backend/ntru_known_answers.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <random>
#include <vector>

#include "primitives/ntru/plain_kem.hpp"
#include "backend/reference/reference_backend.hpp"

namespace gpucrypt {
namespace {

// Two cases of each kind take turns in the lanes. The pattern has no period, so that mixed-up lanes show.
std::size_t case_of(std::size_t item) { return static_cast<std::size_t>(std::popcount(item)) % 2; }

Bytes arbitrary_bytes(int count, unsigned seed) {
  std::minstd_rand generator(seed);
  Bytes bytes(count);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(generator() >> 8);
  return bytes;
}

struct KemCase {
  Bytes input;
  Bytes ciphertext{};  // empty for a decapsulation
  Bytes secret = Bytes(kKemSecretBytes);

  KemItem item(ByteView key) { return {key.data(), input.data(), ciphertext.data(), secret.data()}; }
  bool operator==(const KemCase&) const = default;
};

struct KemAnswers {
  explicit KemAnswers(const KemSet& kem_set)
      : set(kem_set), keys(plain_kem::generate(set, arbitrary_bytes(set.sample_bytes + kKemSecretBytes, 1))) {
    for (unsigned i = 0; i < 2; ++i) {
      encapsulations[i] = {.input = arbitrary_bytes(set.sample_bytes, 2 + i), .ciphertext = Bytes(set.packed_bytes)};
      plain_kem::encapsulate(set, encapsulations[i].item(keys.public_key));
      decapsulations[i] = {.input = encapsulations[i].ciphertext};
      decapsulations[i].input[0] ^= i;
      plain_kem::decapsulate(set, decapsulations[i].item(keys.private_key));
    }
  }

  KemSet set;
  plain_kem::KeyPair keys;
  std::array<KemCase, 2> encapsulations;
  std::array<KemCase, 2> decapsulations;
};

// Never destroyed, since a first use may come from a thread that outlives main().
const std::array<KemAnswers, 2>& kem_answers() {
  static const auto* const answers = new std::array<KemAnswers, 2>{KemAnswers(kHps2048509), KemAnswers(kHrss701)};
  return *answers;
}

bool reproduces(const KemSet& set, ByteView key, const std::array<KemCase, 2>& known, std::size_t count,
                const RunKem& run) {
  std::vector<KemCase> cases(count);
  std::vector<KemItem> items(count);
  for (std::size_t i = 0; i < count; ++i) {
    cases[i] = {.input = known[case_of(i)].input, .ciphertext = Bytes(known[0].ciphertext.size())};
    items[i] = cases[i].item(key);
  }
  run(set, items);
  for (std::size_t i = 0; i < count; ++i) {
    if (cases[i] != known[case_of(i)]) return false;
  }
  return true;
}

bool matches_reference(const Convolution& shape, std::size_t count, const RunConvolution& run) {
  const std::array wide = {arbitrary_bytes(2 * shape.n, 4), arbitrary_bytes(2 * shape.n, 5)};
  std::array ternary = wide;
  for (Bytes& bytes : ternary) {
    for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(byte % 3 - 1);
  }
  std::vector<Bytes> results(2 + count, Bytes(wide[0].size()));
  std::vector<ConvolutionItem> items;
  for (Bytes& result : results) {
    const std::size_t which = case_of(items.size() < 2 ? items.size() : items.size() - 2);
    items.push_back({.r = (shape.ternary ? ternary : wide)[which].data(),
                     .h = wide[shape.shared_h ? 0 : 1 - which].data(),
                     .addend = ternary[1 - which].data(),
                     .result = result.data()});
  }
  ReferenceBackend().convolve(shape, std::span(items).first(2));
  run(shape, std::span(items).subspan(2));
  for (std::size_t i = 0; i < count; ++i) {
    if (results[2 + i] != results[case_of(i)]) return false;
  }
  return true;
}

}  // namespace

bool encapsulates_rightly(std::size_t count, const RunKem& run) {
  return std::ranges::all_of(kem_answers(), [&](const KemAnswers& known) {
    return reproduces(known.set, known.keys.public_key, known.encapsulations, count, run);
  });
}

bool decapsulates_rightly(std::size_t count, const RunKem& run) {
  return std::ranges::all_of(kem_answers(), [&](const KemAnswers& known) {
    return reproduces(known.set, known.keys.private_key, known.decapsulations, count, run);
  });
}

bool convolves_rightly(ConvolutionMethod method, std::size_t count, const RunConvolution& run) {
  const bool takes_wide = method == ConvolutionMethod::constant_time;
  return matches_reference({.n = 401, .log_q = 11, .shared_h = true, .has_addend = true, .method = method}, count,
                           run) &&
         matches_reference({.n = 101, .log_q = 16, .ternary = !takes_wide, .method = method}, count, run);
}

}  // namespace gpucrypt
