#include "base/random.hpp"

#include <openssl/rand.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/libcrypto.hpp"
#include "base/secret.hpp"

namespace gpucrypt {

void draw_secret_bytes(std::span<std::uint8_t> bytes) {
  const ErrorQueueGuard guard;
  if (RAND_priv_bytes_ex(nullptr, bytes.data(), bytes.size(), 0) != 1) throw_crypto_failure("give random bytes");
  mark_secret(bytes);
}

void draw_secret_bytes_from_system(std::span<std::uint8_t> bytes) {
  constexpr std::size_t kMostOfACall = 256;  // getentropy(3)
  for (std::size_t at = 0; at < bytes.size(); at += kMostOfACall) {
    if (getentropy(&bytes[at], std::min(kMostOfACall, bytes.size() - at)) != 0)
      throw Error(ErrorCode::crypto_failure, "the operating system gave no random bytes");
  }
  mark_secret(bytes);
}

ByteView RandomBytes::take(std::size_t wanted, std::size_t unit) {
  if (unused_.size() < unit) {
    const std::size_t count = std::min(wanted * requests_, pool_.size());
    most_drawn_ = std::max(most_drawn_, count);
    draw_secret_bytes({pool_.data(), count});
    unused_ = {pool_.data(), count};
  }
  const std::size_t count = std::min(wanted, unused_.size() / unit * unit);
  return std::exchange(unused_, unused_.subspan(count)).first(count);
}

void RandomBytes::fill(std::span<std::uint8_t> out) {
  while (!out.empty()) out = {std::ranges::copy(take(out.size(), 1), out.begin()).out, out.end()};
}

// Scaling, where drawing again for each zero would branch on secrets.
void RandomBytes::fill_nonzero(std::span<std::uint8_t> out) {
  std::uint32_t word = 0;
  for (std::size_t done = 0; done < out.size();) {
    const ByteView words = take((out.size() - done) * sizeof word, sizeof word);
    for (std::size_t at = 0; at < words.size(); at += sizeof word) {
      std::memcpy(&word, &words[at], sizeof word);
      out[done++] = static_cast<std::uint8_t>(1 + (std::uint64_t{word} * 255 >> 32));
    }
  }
}

}  // namespace gpucrypt
