// What all RSA calls share: each item is encoded as a block, raised to its key's exponent, and decoded.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/random.hpp"
#include "base/secret.hpp"
#include "gpucrypt/rsa.hpp"
#include "primitives/rsa/hash.hpp"
#include "primitives/rsa/key_state.hpp"
#include "primitives/rsa/pss_encoder.hpp"

namespace gpucrypt::rsa {

using detail::PublicState;

struct Outcome {
  Status status = Status::ok;
  std::string detail{};
};

/// An item's block, which is as long as its key's modulus.
struct Block {
  std::size_t item;
  const PublicState& key;
  ByteSpan bytes;
};

/// What the items share that one thread encodes in a row.
struct Encoders {
  RandomBytes random;
  PssEncoder pss;  ///< finished after the last of them
};

/// One call's part in that. Threads call it for different items at once.
class Encoding {
 public:
  Encoding() = default;
  Encoding(const Encoding&) = delete;
  Encoding& operator=(const Encoding&) = delete;
  virtual ~Encoding() = default;

  /// Why the key cannot serve, or nothing. The other members see only keys that can.
  [[nodiscard]] virtual std::string key_problem(const PublicState& key) const = 0;
  /// Fills the block with a number below the modulus.
  [[nodiscard]] virtual Outcome encode(const Block& block, Encoders& encoders) const = 0;
  /// Turns the power into the item's result, in place. If that is shorter, sets `length` and clears what follows.
  [[nodiscard]] virtual Status decode(const Block& /*block*/, std::size_t& /*length*/) const { return Status::ok; }
};

/// Both throw unless there is one key, or one for each of the `count` items. Blocks are secret.
void encode_and_raise(const Engine& engine, const PublicKeys& keys, std::size_t count, const Encoding& encoding,
                      Results& results);
void encode_and_raise(const Engine& engine, const PrivateKeys& keys, std::size_t count, const Encoding& encoding,
                      Results& results, const Options& options);

/// Whether a < b. They are big-endian, equally long and secret.
Mask mask_if_below(ByteView a, ByteView b);

/// Copies a number that is to be raised as it is. It may be secret, but whether it is below the modulus is not.
/// `name` says what it is: "signature", say.
Outcome copy_number(const Block& block, ByteView number, std::string_view name);

Outcome wrong_length(std::string_view name, std::size_t length, std::size_t expected);
/// For key_problem().
std::string too_short_for(const PublicState& key, std::string_view scheme, Hash hash);
/// Why the key serves PSS alone, or nothing.
std::string unless_unrestricted(const PublicState& key);

}  // namespace gpucrypt::rsa
