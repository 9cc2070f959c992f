// Timed batches, which `gpucrypt speed` and the benchmarks share.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt::speed {

/// Another library that does the same operation.
struct Peer {
  std::string name;
  /// Called once for each thread, outside the timing. What it returns computes one of the trial's items.
  std::function<std::function<void(std::size_t item)>()> make_worker;
  /// More than 1 if a worker computes that many items at once, from the given one on.
  std::size_t items_per_call = 1;
};

/// A batch of one operation, with its inputs ready.
class Trial {
 public:
  Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  /// What is timed: one call of the public API.
  virtual void run() = 0;
  /// Whether the last run's result for this item is right, by an independent implementation.
  [[nodiscard]] virtual bool is_right(std::size_t item) const = 0;
  [[nodiscard]] virtual std::vector<Peer> peers() const { return {}; }
};

using MakeTrial = std::function<std::unique_ptr<Trial>(const Engine& engine, std::size_t items)>;

/// Powers with one modulus, and a base and a full-length exponent for each item.
MakeTrial power_trial(std::size_t bits);

struct RsaTrialKind {
  std::string name;  ///< "sign", say
  MakeTrial make;
};

/// sign (PKCS#1 v1.5), sign-pss, sign-no-crt, sign-key-per-item, verify (PKCS#1 v1.5), encrypt and decrypt (OAEP).
/// Messages have 32 bytes, and the hash is SHA-256.
std::vector<RsaTrialKind> rsa_trials(std::size_t bits);

/// The key that they use, as PEM. It is generated on first use, and guards nothing.
ByteView rsa_trial_pem(std::size_t bits);

struct ResidueTrialKind {
  std::string name;  ///< such as "residues-product"
  MakeTrial make;
};

/// With a prime modulus of 4096 bits and exponents of 256, which are ElectionGuard's sizes. Operands are resident, and
/// so are results. An item of a multi-power is one of its bases.
std::vector<ResidueTrialKind> residue_trials();

struct PaillierTrialKind {
  std::string name;
  MakeTrial make;
};

/// encrypt (textbook, by the public key) and decrypt, on raw numbers.
std::vector<PaillierTrialKind> paillier_trials(std::size_t bits);

struct NtruTrialKind {
  std::string name;  ///< such as "ntruhrss701-decaps" or "ntru401-encrypt-sparse"
  MakeTrial make;
  bool in_speed = false;  ///< Whether `gpucrypt speed` has a row for it.
};

/// Their results are checked against the reference back end.
std::vector<NtruTrialKind> ntru_trials();

struct MlKemTrialKind {
  std::string name;  ///< such as "mlkem768-decaps"
  MakeTrial make;
  bool in_speed = false;
};

/// For each set: keygen; encaps and decaps, with a key for each item that has been used before; encaps-new-keys, from
/// keys' bytes; and encaps-one-key and decaps-one-key. Their results are checked against the reference back end.
std::vector<MlKemTrialKind> mlkem_trials();

}  // namespace gpucrypt::speed
