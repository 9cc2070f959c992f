#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "gpucrypt/bytes.hpp"
#include "primitives/rsa/hash.hpp"

namespace gpucrypt::rsa {

/// Secret bytes from libcrypto's generator, where a call costs as much as a thousand bytes. So it draws for several
/// items at once. It must not outlive the library call that made it: a fork would copy what it holds.
class RandomBytes {
 public:
  /// `requests` is how many of a size to expect.
  explicit RandomBytes(std::size_t requests) : requests_(requests) {}
  RandomBytes(const RandomBytes&) = delete;
  RandomBytes& operator=(const RandomBytes&) = delete;
  ~RandomBytes() { wipe(pool_.data(), most_drawn_); }

  void fill(ByteSpan out);
  /// Each byte is uniform in 1..255, to within 2^-24.
  void fill_nonzero(ByteSpan out);

 private:
  /// The next bytes: a multiple of `unit`, at least one, and at most `wanted`.
  ByteView take(std::size_t wanted, std::size_t unit);

  std::size_t requests_;
  std::array<std::uint8_t, 2048> pool_;  // small, as this may lie on the stack of an OpenSSL job
  ByteView unused_;
  std::size_t most_drawn_ = 0;
};

}  // namespace gpucrypt::rsa
