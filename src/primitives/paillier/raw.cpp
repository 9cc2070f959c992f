// The public calls on unsigned numbers, where each item fails alone.
#include <algorithm>
#include <string>

#include "base/failed_input.hpp"
#include "primitives/paillier/blocks.hpp"
#include "primitives/paillier/scheme.hpp"

namespace gpucrypt::paillier {
namespace {

// Some items of a call. An operand that is single goes with all of them.
struct Block {
  std::size_t first;
  std::size_t count;

  [[nodiscard]] Block of(const Numbers& operand) const { return operand.size() == 1 ? Block{0, 1} : *this; }
};

// Secret numbers below n. One that is not fails its item, and is read as 0.
LimbTable load_plaintexts(const PublicState& key, const Numbers& numbers, Block block, ResultsWriter& results) {
  LimbTable plaintexts(block.count, key.n_limbs.size());
  for (std::size_t i = 0; i < block.count; ++i) {
    const ByteView number = numbers[numbers.size() == 1 ? 0 : block.first + i];
    if (carry_failure(results, block.first + i, {number})) continue;
    if (declassify(mask_if_above(key.n_limbs, to_limbs(number))) != 0) {
      load_limbs(plaintexts[i], number.last(std::min(number.size(), key.n_bytes.size())));
    } else {
      results.fail(block.first + i, Status::out_of_range, "the plain number is not below n");
    }
  }
  return plaintexts;
}

// Fails the items whose ciphertexts are bad.
Vector load_operand(const RingPointer& ring, const PublicState& key, const Numbers& numbers, Block block,
                    ResultsWriter& results) {
  const Block own = block.of(numbers);
  Vector x = load_ciphertexts(ring, key, numbers, own.first, own.count);
  for (std::size_t i = 0; i < block.count; ++i) {
    const std::size_t at = own.count == 1 ? 0 : i;
    const std::size_t item = block.first + i;
    if (x.status(at) == Status::ok || !results.ok(item) || carry_failure(results, item, {numbers[own.first + at]}))
      continue;
    results.fail(item, x.status(at), describe_ciphertext(x.status(at)));
  }
  return x;
}

// compute(ring, block, results) gives a block's ciphertexts.
template <class Compute>
Results make_ciphertexts(const Engine& engine, const EncryptionKey& key, std::size_t total, bool randomized,
                         const Compute& compute) {
  const PublicState& state = Access::state(Access::public_key(key));
  const RingPointer ring = state.ring(engine);
  Results results;
  ResultsWriter writer(results, total, [&](std::size_t /*item*/) { return 2 * state.n_bytes.size(); });
  for_blocks(engine, total, [&](std::size_t first, std::size_t count) {
    const Vector x = compute(ring, Block{first, count}, writer);
    const Results numbers = residues::to_numbers(randomized ? randomize(key, x, Randomness::full) : x);
    for (std::size_t i = 0; i < count; ++i) {
      if (!writer.ok(first + i)) continue;
      std::ranges::copy(numbers.at(i), writer[first + i].begin());
      declassify_bytes(writer[first + i]);
    }
  });
  return results;
}

}  // namespace

Results raw_encrypt(const Engine& engine, const EncryptionKey& key, const Numbers& plaintexts) {
  const PublicState& state = Access::state(Access::public_key(key));
  return make_ciphertexts(engine, key, plaintexts.size(), true, [&](const auto& ring, Block block, auto& results) {
    return powers_of_g(ring, state, load_plaintexts(state, plaintexts, block, results));
  });
}

Results raw_decrypt(const Engine& engine, const PrivateKey& key, const Numbers& ciphertexts) {
  const PublicState& state = Access::state(Access::state(key).public_key);
  const RingPointer ring = state.ring(engine);
  Results results;
  ResultsWriter writer(results, ciphertexts.size(), [&](std::size_t /*item*/) { return state.n_bytes.size(); });
  for_blocks(engine, ciphertexts.size(), [&](std::size_t first, std::size_t count) {
    const Opened opened =
        open(engine, Access::state(key), load_operand(ring, state, ciphertexts, {first, count}, writer));
    for (std::size_t i = 0; i < count; ++i) {
      if (!writer.ok(first + i)) continue;
      store_limbs(writer[first + i], opened.plaintexts[i]);
      if (opened.statuses[i] != Status::ok) writer.fail(first + i, opened.statuses[i]);
    }
  });
  return results;
}

Results raw_add(const Engine& engine, const PublicKey& key, const Numbers& left, const Numbers& right,
                const ExportOptions& options) {
  const std::size_t total = residues::broadcast_size(left.size(), right.size());
  return make_ciphertexts(engine, key, total, options.rerandomize, [&](const auto& ring, Block block, auto& results) {
    const Vector x = load_operand(ring, Access::state(key), left, block, results);
    const Vector y = load_operand(ring, Access::state(key), right, block, results);
    return elementwise(residues::Arithmetic::product, x, y);
  });
}

Results raw_multiply(const Engine& engine, const PublicKey& key, const Numbers& ciphertexts, const Numbers& factors,
                     const ExportOptions& options) {
  const std::size_t total = residues::broadcast_size(ciphertexts.size(), factors.size());
  std::size_t width = 1;
  for (std::size_t i = 0; i < factors.size(); ++i) width = std::max(width, std::min(factors[i].size(), key.bytes()));
  return make_ciphertexts(engine, key, total, options.rerandomize, [&](const auto& ring, Block block, auto& results) {
    const Vector x = load_operand(ring, Access::state(key), ciphertexts, block, results);
    const LimbTable numbers = load_plaintexts(Access::state(key), factors, block, results);
    SecretBytes exponents(block.count * width);
    for (std::size_t i = 0; i < block.count; ++i) store_limbs({&exponents[i * width], width}, numbers[i]);
    return residues::powers(x, Batch::flat(exponents, width), 8 * width);
  });
}

}  // namespace gpucrypt::paillier
