#pragma once

#include <cstddef>

#include "gpucrypt/bytes.hpp"
#include "rsa/hash.hpp"

namespace gpucrypt::rsa {

/// Secret bytes from libcrypto's generator, where a call costs as much as a thousand bytes. So it draws for several
/// items at once. It must not outlive the library call that made it: a fork would copy what it holds.
class RandomBytes {
 public:
  /// `requests` is how many of a size to expect.
  explicit RandomBytes(std::size_t requests) : requests_(requests) {}

  void fill(ByteSpan out);
  /// Each byte is uniform in 1..255, to within 2^-24.
  void fill_nonzero(ByteSpan out);

 private:
  ByteView take(std::size_t count);

  std::size_t requests_;
  SecretBytes drawn_;
  std::size_t used_ = 0;
};

}  // namespace gpucrypt::rsa
