#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt {

/// Fills `bytes` from libcrypto's private generator, and marks them as secret. Throws ErrorCode::crypto_failure if that
/// fails.
void draw_secret_bytes(std::span<std::uint8_t> bytes);
/// The same from the operating system, which is slower but needs nothing of libcrypto's default context.
void draw_secret_bytes_from_system(std::span<std::uint8_t> bytes);

/// draw_secret_bytes() for many short requests. A call of the generator costs as much as a thousand bytes, so this
/// draws for several at once. It must not outlive the library call that made it: a fork would copy what it holds.
class RandomBytes {
 public:
  /// `requests` is how many of a size to expect.
  explicit RandomBytes(std::size_t requests) : requests_(requests) {}
  RandomBytes(const RandomBytes&) = delete;
  RandomBytes& operator=(const RandomBytes&) = delete;
  ~RandomBytes() { wipe(pool_.data(), most_drawn_); }

  void fill(std::span<std::uint8_t> out);
  /// Each byte is uniform in 1..255, to within 2^-24.
  void fill_nonzero(std::span<std::uint8_t> out);

 private:
  /// The next bytes: a multiple of `unit`, at least one, and at most `wanted`.
  ByteView take(std::size_t wanted, std::size_t unit);

  std::size_t requests_;
  std::array<std::uint8_t, 2048> pool_;  // small, as this may lie on the stack of an OpenSSL job
  ByteView unused_;
  std::size_t most_drawn_ = 0;
};

}  // namespace gpucrypt
