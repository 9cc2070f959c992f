#include "base/random.hpp"

#include <openssl/rand.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/secret.hpp"
#include "base/libcrypto.hpp"

namespace gpucrypt::rsa {

ByteView RandomBytes::take(std::size_t wanted, std::size_t unit) {
  if (unused_.size() < unit) {
    const std::size_t count = std::min(wanted * requests_, pool_.size());
    most_drawn_ = std::max(most_drawn_, count);
    const ErrorQueueGuard guard;
    if (RAND_bytes(pool_.data(), static_cast<int>(count)) != 1) throw_crypto_failure("give random bytes");
    unused_ = {pool_.data(), count};
    mark_secret(unused_);
  }
  const std::size_t count = std::min(wanted, unused_.size() / unit * unit);
  return std::exchange(unused_, unused_.subspan(count)).first(count);
}

void RandomBytes::fill(ByteSpan out) {
  while (!out.empty()) out = {std::ranges::copy(take(out.size(), 1), out.begin()).out, out.end()};
}

// Scaling, where drawing again for each zero would branch on secrets.
void RandomBytes::fill_nonzero(ByteSpan out) {
  std::uint32_t word = 0;
  for (std::size_t done = 0; done < out.size();) {
    const ByteView words = take((out.size() - done) * sizeof word, sizeof word);
    for (std::size_t at = 0; at < words.size(); at += sizeof word) {
      std::memcpy(&word, &words[at], sizeof word);
      out[done++] = static_cast<std::uint8_t>(1 + (std::uint64_t{word} * 255 >> 32));
    }
  }
}

}  // namespace gpucrypt::rsa
