#include "primitives/rsa/signature_padding.hpp"

#include <algorithm>
#include <array>

#include "base/limbs.hpp"
#include "gpucrypt/rsa_keys.hpp"

namespace gpucrypt::rsa {
namespace {

constexpr std::uint8_t kPssSeparator = 0x01;
constexpr std::uint8_t kPssTrailer = 0xbc;

}  // namespace

// 00 01, at least eight FF, 00, DigestInfo.
std::size_t pkcs1_signature_min_bytes(Hash hash) { return 11 + info(hash).digest_info.size() + info(hash).bytes; }

void encode_pkcs1_signature(ByteSpan block, Hash hash, ByteView digest) {
  const ByteView prefix = info(hash).digest_info;
  const ByteSpan padding = block.first(block.size() - prefix.size() - digest.size());
  std::ranges::fill(padding, std::uint8_t{0xff});
  padding[0] = padding.back() = 0;
  padding[1] = 1;
  std::ranges::copy(digest, std::ranges::copy(prefix, padding.end()).out);
}

// Comparing with a fresh encoding leaves no parser for a forger to stretch.
bool is_pkcs1_signature(ByteView block, Hash hash, ByteView digest) {
  std::array<std::uint8_t, kMaxKeyBits / 8> room;
  const ByteSpan expected = std::span(room).first(block.size());
  encode_pkcs1_signature(expected, hash, digest);
  return std::ranges::equal(block, expected);
}

// The encoding is the masked data block (zeros, separator, salt), the salted digest and the trailer.
PssPadding::PssPadding(const Pss& scheme, std::size_t modulus_bits)
    : hash_(scheme.hash),
      mgf1_hash_(scheme.mgf1_hash.value_or(scheme.hash)),
      digest_bytes_(info(hash_).bytes),
      encoded_bytes_(ceil_div(modulus_bits - 1, 8)),
      top_byte_mask_(static_cast<std::uint8_t>(0xff >> (8 * encoded_bytes_ - (modulus_bits - 1)))) {}

std::optional<std::size_t> PssPadding::longest_salt() const {
  if (encoded_bytes_ < digest_bytes_ + 2) return std::nullopt;
  return encoded_bytes_ - digest_bytes_ - 2;
}

ByteSpan PssPadding::data_block(ByteSpan block) const {
  return block.last(encoded_bytes_).first(encoded_bytes_ - digest_bytes_ - 1);
}

ByteSpan PssPadding::salted_digest(ByteSpan block) const { return block.last(digest_bytes_ + 1).first(digest_bytes_); }

ByteSpan PssPadding::salt_place(ByteSpan block, std::size_t length) const { return data_block(block).last(length); }

Digest PssPadding::hash_with_salt(ByteView digest, ByteView salt) const {
  constexpr std::array<std::uint8_t, 8> kZeros{};
  return {hash_, {kZeros, digest, salt}};
}

void PssPadding::toggle_mask(ByteSpan block) const {
  apply_mgf1(mgf1_hash_, salted_digest(block), data_block(block));
  clear_top_bits(block);
}

void PssPadding::surround_salt(ByteSpan block, std::size_t salt_length) const {
  const ByteSpan before_salt(block.data(), salt_place(block, salt_length).data());
  std::ranges::fill(before_salt, std::uint8_t{0});
  before_salt.back() = kPssSeparator;
  block.back() = kPssTrailer;
}

void PssPadding::encode(ByteSpan block, ByteView digest, std::size_t salt_length) const {
  surround_salt(block, salt_length);
  std::ranges::copy(hash_with_salt(digest, salt_place(block, salt_length)), salted_digest(block).begin());
  toggle_mask(block);
}

std::optional<std::size_t> PssPadding::check(ByteSpan block, ByteView digest) const {
  const ByteSpan data = data_block(block);
  const bool too_large = (block.size() > encoded_bytes_ && block.front() != 0) || data.front() > top_byte_mask_;
  if (too_large || block.back() != kPssTrailer) return std::nullopt;
  toggle_mask(block);
  const auto separator = std::ranges::find_if(data, [](std::uint8_t byte) { return byte != 0; });
  if (separator == data.end() || *separator != kPssSeparator) return std::nullopt;
  const ByteSpan salt(separator + 1, data.end());
  if (!std::ranges::equal(hash_with_salt(digest, salt), salted_digest(block))) return std::nullopt;
  return salt.size();
}

Mask PssPadding::mask_if_encodes(ByteSpan block, ByteView digest, std::size_t salt_length) const {
  const ByteSpan data = data_block(block);
  Mask valid = mask_if_all_zero(block.first(block.size() - encoded_bytes_));
  valid &= mask_if_equal(data.front() & top_byte_mask_, data.front()) & mask_if_equal(block.back(), kPssTrailer);
  toggle_mask(block);
  const std::size_t zeros = data.size() - salt_length - 1;
  valid &= mask_if_all_zero(data.first(zeros)) & mask_if_equal(data[zeros], kPssSeparator);
  return valid & mask_if_same(hash_with_salt(digest, data.last(salt_length)), salted_digest(block));
}

}  // namespace gpucrypt::rsa
