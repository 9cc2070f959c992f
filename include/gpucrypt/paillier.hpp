// Paillier's encryption with g = n + 1: keys, and batches of plain and encrypted numbers. Numbers are big-endian.
// <gpucrypt/paillier_array.hpp> has arrays of signed and fractional numbers.
//
// Secrets: private keys, plaintexts, plain factors and randomness are secret in every call, but for their lengths as
// passed. Public keys, ciphertexts and each item's Status are public.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/export.hpp"
#include "gpucrypt/modexp.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt::paillier {

/// Of n. Another program's n may be one bit shorter, as the product of two primes of 512 bits can be.
inline constexpr std::size_t kMinKeyBits = 1024;
inline constexpr std::size_t kMaxKeyBits = 4096;

/// One number for all items, or a batch with one for each.
using modexp::Numbers;

namespace detail {
struct Access;
class PublicState;
class PrivateState;
}  // namespace detail

/// Copies are cheap, and threads may share it. It keeps alive the last engine that used it.
class GPUCRYPT_API PublicKey {
 public:
  /// A key without short randomness. Throws ErrorCode::bad_key if n has a small factor, or its length is out of range.
  explicit PublicKey(ByteArgument n);
  explicit PublicKey(const char* digits) = delete;
  /// What serialize() gave. Throws ErrorCode::bad_key.
  static PublicKey parse(ByteArgument bytes);
  PublicKey(const PublicKey&) = default;
  PublicKey& operator=(const PublicKey&) = default;
  ~PublicKey() = default;

  [[nodiscard]] Bytes serialize() const;
  [[nodiscard]] Bytes n() const;
  [[nodiscard]] std::size_t bits() const noexcept;
  /// Of a plaintext, which is as long as n. A ciphertext has twice as many.
  [[nodiscard]] std::size_t bytes() const noexcept;
  [[nodiscard]] bool has_short_randomness() const noexcept;
  /// Whether n is the same, so that their ciphertexts go together.
  bool operator==(const PublicKey& other) const noexcept;

 private:
  friend struct detail::Access;
  explicit PublicKey(std::shared_ptr<const detail::PublicState> state) : state_(std::move(state)) {}
  std::shared_ptr<const detail::PublicState> state_;
};

struct GenerateOptions {
  /// Whether the key allows the faster encryption of Damgård, Jurik and Nielsen. docs/paillier.md has its assumption.
  bool short_randomness = true;
};

/// As for PublicKey. It is wiped with its last copy.
class GPUCRYPT_API PrivateKey {
 public:
  /// `bits` is even.
  static PrivateKey generate(const Engine& engine, std::size_t bits = 2048, const GenerateOptions& options = {});
  /// A key without short randomness. Throws ErrorCode::bad_key unless p and q are two different primes of at least 256
  /// bits, of which neither divides the other less 1.
  static PrivateKey from_primes(const Engine& engine, ByteArgument p, ByteArgument q);
  /// What serialize() gave, with the same checks.
  static PrivateKey parse(const Engine& engine, ByteArgument bytes);
  PrivateKey(const PrivateKey&) = default;
  PrivateKey& operator=(const PrivateKey&) = default;
  ~PrivateKey() = default;

  /// It is not encrypted.
  [[nodiscard]] SecretBytes serialize() const;
  [[nodiscard]] PublicKey public_key() const;
  [[nodiscard]] SecretBytes p() const;
  [[nodiscard]] SecretBytes q() const;

 private:
  friend struct detail::Access;
  explicit PrivateKey(std::shared_ptr<const detail::PrivateState> state) : state_(std::move(state)) {}
  std::shared_ptr<const detail::PrivateState> state_;
};

/// Either kind of key encrypts, and a private one does so faster.
class GPUCRYPT_API EncryptionKey {
 public:
  EncryptionKey(const PublicKey& key);
  EncryptionKey(const PrivateKey& key);

 private:
  friend struct detail::Access;
  PublicKey public_key_;
  std::shared_ptr<const detail::PrivateState> private_state_;
};

struct ExportOptions {
  /// Whether a computed ciphertext is multiplied by a fresh r^n, which costs as much as a textbook encryption. Without
  /// that, it shows how it was computed.
  bool rerandomize = true;
};

/// Textbook encryption, (1 + m n) r^n mod n^2, in 2 key.bytes() each. A plaintext that is not below n fails with
/// Status::out_of_range.
[[nodiscard]] GPUCRYPT_API Results raw_encrypt(const Engine& engine, const EncryptionKey& key,
                                               const Numbers& plaintexts);

/// Here and below, a ciphertext fails with Status::out_of_range if it is not below n^2, and with Status::no_inverse if
/// it shares a factor with n. A result that fails its check is withheld, with Status::fault.
[[nodiscard]] GPUCRYPT_API Results raw_decrypt(const Engine& engine, const PrivateKey& key, const Numbers& ciphertexts);

/// Ciphertexts of the sums, modulo n. The operands are equally many, or one side is single.
[[nodiscard]] GPUCRYPT_API Results raw_add(const Engine& engine, const PublicKey& key, const Numbers& left,
                                           const Numbers& right, const ExportOptions& options = {});

/// Ciphertexts of the products with plain factors, modulo n. Time follows the longest factor as it was passed. One that
/// is not below n fails with Status::out_of_range.
[[nodiscard]] GPUCRYPT_API Results raw_multiply(const Engine& engine, const PublicKey& key, const Numbers& ciphertexts,
                                                const Numbers& factors, const ExportOptions& options = {});

}  // namespace gpucrypt::paillier
