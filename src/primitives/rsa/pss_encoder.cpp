#include "primitives/rsa/pss_encoder.hpp"

#include <endian.h>

#include <algorithm>
#include <cstring>

#include "base/limbs.hpp"

namespace gpucrypt::rsa {
namespace {

constexpr std::size_t kSha256Bytes = 32;
constexpr std::size_t kSha256BlockBytes = 64;
constexpr std::size_t kLeastSha256Padding = 9;
constexpr std::size_t kZerosBeforeDigest = 8;
// Fewer blocks are done sooner one by one.
constexpr std::size_t kFewestForLanes = 4;

void xor_lane_into(std::uint8_t* bytes, const Sha256States& digests, std::size_t lane) {
  for (const auto& row : digests.words) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    word ^= htobe32(row[lane]);
    std::memcpy(bytes, &word, sizeof word);
    bytes += sizeof word;
  }
}

}  // namespace

PssEncoder::PssEncoder([[maybe_unused]] SimdLevel level) {
#ifdef __x86_64__
  if (level >= SimdLevel::avx2) kernel_ = level >= SimdLevel::avx512 ? sha256_avx512 : sha256_avx2;
#endif
}

void PssEncoder::encode(const PssPadding& padding, ByteSpan block, ByteView digest, std::size_t salt_length) {
  const std::size_t length = kZerosBeforeDigest + kSha256Bytes + salt_length;
  if (kernel_ == nullptr || !padding.uses_only(Hash::sha256) || length + kLeastSha256Padding > sizeof(Message)) {
    return padding.encode(block, digest, salt_length);
  }
  const std::size_t blocks = ceil_div(length + kLeastSha256Padding, kSha256BlockBytes);
  if (count_ == kSha256Lanes || blocks != message_blocks_) finish();
  message_blocks_ = blocks;

  Message& message = messages_[count_];
  waiting_[count_++] = {padding, block, salt_length};
  most_waiting_ = std::max(most_waiting_, count_);
  message.fill(0);
  std::memcpy(&message[kZerosBeforeDigest], digest.data(), kSha256Bytes);
  std::ranges::copy(padding.salt_place(block, salt_length), &message[length - salt_length]);
  message[length] = 0x80;
  const std::uint64_t bits = htobe64(8 * length);
  std::memcpy(&message[blocks * kSha256BlockBytes - sizeof bits], &bits, sizeof bits);
}

void PssEncoder::finish() {
  if (count_ < kFewestForLanes) {
    for (std::size_t lane = 0; lane < count_; ++lane) {
      const auto& [padding, block, salt_length] = waiting_in(lane);
      padding.encode(block, ByteView(messages_[lane]).subspan(kZerosBeforeDigest, kSha256Bytes), salt_length);
    }
  } else {
    Sha256States hashes;
    Sha256Blocks scratch{};
    hash_messages(hashes, scratch);
    apply_masks(hashes, scratch);
    wipe(&hashes, sizeof hashes);
    wipe(&scratch, sizeof scratch);
  }
  count_ = 0;
}

void PssEncoder::hash_messages(Sha256States& hashes, Sha256Blocks& scratch) const {
  for (std::size_t block = 0; block < message_blocks_; ++block) {
    for (std::size_t lane = 0; lane < count_; ++lane) {
      const std::uint8_t* bytes = &messages_[lane][block * kSha256BlockBytes];
      for (auto& row : scratch.words) {
        std::uint32_t word = 0;
        std::memcpy(&word, bytes, sizeof word);
        row[lane] = be32toh(word);
        bytes += sizeof word;
      }
    }
    kernel_(hashes, scratch, block == 0);
  }
}

// A mask's last digest runs on into the place of the hash, which is written afterwards.
void PssEncoder::apply_masks(const Sha256States& hashes, Sha256Blocks& scratch) const {
  std::array<ByteSpan, kSha256Lanes> data;
  std::size_t longest = 0;
  for (std::size_t lane = 0; lane < count_; ++lane) {
    const auto& [padding, block, salt_length] = waiting_in(lane);
    padding.surround_salt(block, salt_length);
    data[lane] = padding.data_block(block);
    longest = std::max(longest, data[lane].size());
  }

  Sha256States masks;
  for (std::uint32_t counter = 0; counter * kSha256Bytes < longest; ++counter) {
    const std::array<std::uint32_t, 8> after_seed = {counter, 0x80000000, 0, 0, 0, 0, 0, 8 * (kSha256Bytes + 4)};
    std::memcpy(&scratch, &hashes, sizeof hashes);
    for (std::size_t i = 0; i < after_seed.size(); ++i) std::ranges::fill(scratch.words[8 + i], after_seed[i]);
    kernel_(masks, scratch, true);
    const std::size_t offset = counter * kSha256Bytes;
    for (std::size_t lane = 0; lane < count_; ++lane) {
      if (offset < data[lane].size()) xor_lane_into(&data[lane][offset], masks, lane);
    }
  }
  wipe(&masks, sizeof masks);

  for (std::size_t lane = 0; lane < count_; ++lane) {
    const auto& [padding, block, salt_length] = waiting_in(lane);
    std::uint8_t* hash = padding.salted_digest(block).data();
    std::memset(hash, 0, kSha256Bytes);
    xor_lane_into(hash, hashes, lane);
    padding.clear_top_bits(block);
  }
}

}  // namespace gpucrypt::rsa
