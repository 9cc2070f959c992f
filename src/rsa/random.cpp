#include "rsa/random.hpp"

#include <openssl/rand.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/secret.hpp"
#include "rsa/libcrypto.hpp"

namespace gpucrypt::rsa {

ByteView RandomBytes::take(std::size_t count) {
  constexpr std::size_t kLargestDraw = 16384;
  if (count > drawn_.size() - used_) {
    drawn_.resize(std::max(count, std::min(count * requests_, kLargestDraw)));
    used_ = 0;
    const ErrorQueueGuard guard;
    if (RAND_bytes(drawn_.data(), static_cast<int>(drawn_.size())) != 1) throw_crypto_failure("give random bytes");
    mark_secret(drawn_);
  }
  return {drawn_.data() + std::exchange(used_, used_ + count), count};
}

void RandomBytes::fill(ByteSpan out) { std::ranges::copy(take(out.size()), out.begin()); }

// Scaling, where drawing again for each zero would branch on secrets.
void RandomBytes::fill_nonzero(ByteSpan out) {
  const ByteView words = take(out.size() * sizeof(std::uint32_t));
  for (std::size_t i = 0; i < out.size(); ++i) {
    std::uint32_t word = 0;
    std::memcpy(&word, &words[i * sizeof word], sizeof word);
    out[i] = static_cast<std::uint8_t>(1 + (std::uint64_t{word} * 255 >> 32));
  }
}

}  // namespace gpucrypt::rsa
