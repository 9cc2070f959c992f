#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "base/processor.hpp"
#include "kernels/cpu/sha256_kernel.hpp"
#include "primitives/rsa/signature_padding.hpp"

namespace gpucrypt::rsa {

/// PssPadding::encode() for many blocks. One of RSA-2048 takes nine compressions of SHA-256, so blocks with that hash
/// wait until they fill the vector lanes. Digests and salts are secret.
class PssEncoder {
 public:
  explicit PssEncoder(SimdLevel level);
  PssEncoder(const PssEncoder&) = delete;
  PssEncoder& operator=(const PssEncoder&) = delete;
  ~PssEncoder() { wipe(messages_.data(), most_waiting_ * sizeof(Message)); }

  /// The block may be unfinished until finish(). Nothing else has to last.
  void encode(const PssPadding& padding, ByteSpan block, ByteView digest, std::size_t salt_length);
  void finish();

 private:
  struct Waiting {
    PssPadding padding;
    ByteSpan block;
    std::size_t salt_length;
  };
  using Message = std::array<std::uint8_t, 128>;  // eight zeros, the digest and the salt, padded for SHA-256

  [[nodiscard]] const Waiting& waiting_in(std::size_t lane) const {
    return *waiting_[lane];  // NOLINT(bugprone-unchecked-optional-access): those below count_ are filled
  }
  void hash_messages(Sha256States& hashes, Sha256Blocks& scratch) const;
  void apply_masks(const Sha256States& hashes, Sha256Blocks& scratch) const;

  Sha256Kernel kernel_ = nullptr;
  std::array<std::optional<Waiting>, kSha256Lanes> waiting_;
  std::array<Message, kSha256Lanes> messages_;
  std::size_t count_ = 0;
  std::size_t most_waiting_ = 0;
  std::size_t message_blocks_ = 0;  // the same for all that wait
};

}  // namespace gpucrypt::rsa
