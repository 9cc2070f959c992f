// The few internal names that the tests of 0.1.0 use as tools, written anew over libcrypto and the compiler.
// The inline namespaces keep them apart from the library's own at link time.
#pragma once

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>

#include "gpucrypt/gpucrypt.hpp"

namespace gpucrypt::inline stand_ins {

enum class SimdLevel : std::uint8_t { portable, avx2, avx512 };

inline SimdLevel supported_simd_level() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
    return SimdLevel::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
    return SimdLevel::avx2;
  }
#endif
  return SimdLevel::portable;
}

}  // namespace gpucrypt::inline stand_ins

namespace gpucrypt::cli::inline stand_ins {

struct LineReader {
  static constexpr std::size_t kLongestLine = std::size_t{64} << 20;
};

}  // namespace gpucrypt::cli::inline stand_ins

namespace gpucrypt::ntru::inline stand_ins {

inline constexpr std::array kAllParams = {Params::hps2048509, Params::hps2048677, Params::hps4096821, Params::hrss701};

}  // namespace gpucrypt::ntru::inline stand_ins

namespace gpucrypt::rsa::inline stand_ins {

template <auto kFree>
struct Freer {
  void operator()(auto* object) const { kFree(object); }
};

template <class T, auto kFree>
using Owned = std::unique_ptr<T, Freer<kFree>>;

struct HashInfo {
  const EVP_MD* algorithm;
  std::size_t bytes = static_cast<std::size_t>(EVP_MD_get_size(algorithm));
};

inline HashInfo info(Hash hash) {
  const std::array all = {EVP_sha1(),   EVP_sha224(),     EVP_sha256(),    EVP_sha384(),
                          EVP_sha512(), EVP_sha512_224(), EVP_sha512_256()};
  return {all.at(static_cast<std::size_t>(hash))};
}

struct Digest : Bytes {
  Digest(Hash hash, std::initializer_list<ByteView> parts) : Bytes(info(hash).bytes) {
    Bytes joined;
    for (const ByteView part : parts) joined.insert(joined.end(), part.begin(), part.end());
    EVP_Digest(joined.data(), joined.size(), data(), nullptr, info(hash).algorithm, nullptr);
  }
};

/// data ^= MGF1(seed), for up to 256 digests of data.
inline void apply_mgf1(Hash hash, ByteView seed, std::span<std::uint8_t> data) {
  const std::size_t size = info(hash).bytes;
  for (std::size_t i = 0; i < data.size(); ++i) {
    const Bytes counter = {0, 0, 0, static_cast<std::uint8_t>(i / size)};
    data[i] ^= Digest(hash, {seed, counter})[i % size];
  }
}

}  // namespace gpucrypt::rsa::inline stand_ins
