#include "primitives/rsa/encryption_padding.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <string_view>

#include "gpucrypt/rsa_keys.hpp"

namespace gpucrypt::rsa {
namespace {

constexpr std::uint8_t kOaepSeparator = 0x01;

// target = mask ? source : target. The source may lie further on in the same buffer.
void copy_if(Mask mask, ByteSpan target, const std::uint8_t* source) {
  const auto take = static_cast<std::uint8_t>(mask);
  for (std::size_t i = 0; i < target.size(); ++i) target[i] ^= (target[i] ^ source[i]) & take;
}

// Moves the last `length` bytes to the front and clears the rest, in masked steps of 1, 2, 4, ... bytes.
void keep_last(ByteSpan block, std::size_t length) {
  const std::size_t distance = block.size() - length;
  for (std::size_t step = 1; step <= block.size(); step *= 2) {
    const Mask move = ~mask_if_zero(distance & step);
    copy_if(move, block.first(block.size() - step), block.data() + step);
    for (std::uint8_t& byte : block.last(step)) byte &= static_cast<std::uint8_t>(~move);
  }
}

// Block i of the output is HMAC(key, i | label | the output's length in bits), with both numbers in two bytes.
void derive(ByteSpan out, ByteView key, std::string_view label) {
  const std::size_t bits = 8 * out.size();
  std::array<std::uint8_t, 16> input{};
  std::ranges::copy(label, input.begin() + 2);
  input[label.size() + 2] = static_cast<std::uint8_t>(bits >> 8);
  input[label.size() + 3] = static_cast<std::uint8_t>(bits);
  for (; !out.empty(); ++input[1]) {  // at most 64 blocks
    const Digest next = hmac_sha256(key, {input.data(), label.size() + 4});
    const std::size_t count = std::min(out.size(), next.size());
    std::copy_n(next.begin(), count, out.begin());
    out = out.subspan(count);
  }
}

// The last of 128 candidates that a real message could have.
std::size_t substitute_length(ByteView key, std::size_t block_bytes) {
  const std::size_t limit = block_bytes - kPkcs1EncryptionOverhead + 1;
  const std::size_t candidate_bits = std::bit_ceil(limit + 1) - 1;
  std::array<std::uint8_t, 256> candidates{};
  derive(candidates, key, "length");
  std::size_t length = 0;
  for (std::size_t i = 0; i < candidates.size(); i += 2) {
    const std::size_t candidate = (std::size_t{candidates[i]} << 8 | candidates[i + 1]) & candidate_bits;
    length = choose(mask_if_less(candidate, limit), candidate, length);
  }
  wipe(candidates.data(), candidates.size());
  return length;
}

}  // namespace

// A block is 00, the masked seed and the masked data: the label's digest, zeros, the separator and the message.
OaepPadding::OaepPadding(const Oaep& scheme)
    : hash_(scheme.hash), mgf1_hash_(scheme.mgf1_hash.value_or(hash_)), label_digest_(hash_, {scheme.label}) {}

void OaepPadding::encode(ByteSpan block, ByteView message, RandomBytes& random) const {
  const ByteSpan seed = block.subspan(1, label_digest_.size());
  const ByteSpan data = block.subspan(1 + seed.size());
  std::ranges::fill(block, std::uint8_t{0});
  random.fill(seed);
  std::ranges::copy(label_digest_, data.begin());
  data[data.size() - message.size() - 1] = kOaepSeparator;
  std::ranges::copy(message, data.last(message.size()).begin());
  apply_mgf1(mgf1_hash_, seed, data);
  apply_mgf1(mgf1_hash_, data, seed);
}

OaepPadding::Decoded OaepPadding::decode(ByteSpan block) const {
  const ByteSpan seed = block.subspan(1, label_digest_.size());
  const ByteSpan data = block.subspan(1 + seed.size());
  apply_mgf1(mgf1_hash_, data, seed);
  apply_mgf1(mgf1_hash_, seed, data);

  Mask valid = mask_if_zero(block[0]) & mask_if_same(data.first(label_digest_.size()), label_digest_);
  Mask in_message = 0;
  std::size_t length = 0;
  for (const std::uint8_t byte : data.subspan(label_digest_.size())) {
    length += in_message & 1;
    in_message |= mask_if_equal(byte, kOaepSeparator);
    valid &= in_message | mask_if_zero(byte);
  }
  valid &= in_message;
  length &= valid;
  keep_last(block, length);
  return {.valid = valid, .length = length};
}

void encode_pkcs1_encryption(ByteSpan block, ByteView message, RandomBytes& random) {
  const ByteSpan padding = block.first(block.size() - message.size());
  random.fill_nonzero(padding);
  padding[0] = padding.back() = 0;
  padding[1] = 2;
  std::ranges::copy(message, padding.end());
}

std::size_t decode_pkcs1_encryption(ByteSpan block, ByteView ciphertext, ByteView rejection_key) {
  Mask in_message = 0;
  std::size_t length = 0;
  for (const std::uint8_t byte : block.subspan(2)) {
    length += in_message & 1;
    in_message |= mask_if_zero(byte);
  }
  const Mask valid = mask_if_zero(block[0]) & mask_if_equal(block[1], 2) & in_message &
                     ~mask_if_less(block.size() - kPkcs1EncryptionOverhead, length);

  const Digest key = hmac_sha256(rejection_key, ciphertext);
  std::array<std::uint8_t, kMaxKeyBits / 8> room;
  const ByteSpan substitute = std::span(room).first(block.size());
  derive(substitute, key, "message");
  copy_if(~valid, block, substitute.data());
  wipe(substitute.data(), substitute.size());

  length = choose(valid, length, substitute_length(key, block.size()));
  keep_last(block, length);
  return length;
}

}  // namespace gpucrypt::rsa
