#include "primitives/rsa/pipeline.hpp"

#include <endian.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <vector>

#include "base/one_or_each.hpp"
#include "base/results_writer.hpp"
#include "engine/engine_core.hpp"
#include "engine/slices.hpp"
#include "primitives/rsa/primitives.hpp"

namespace gpucrypt::rsa {
namespace {

using detail::Access;

// Enough host work to be worth a thread's while.
constexpr std::size_t kGrain = 256;

using KeyOf = std::function<Power(std::size_t item)>;

class Slice {
 public:
  Slice(EngineCore& engine, const Encoding& encoding, const KeyOf& key_of, ResultsWriter& results)
      : engine_(engine), encoding_(encoding), key_of_(key_of), results_(results) {}

  Slice(const Slice&) = delete;
  Slice& operator=(const Slice&) = delete;
  ~Slice() { wipe(inputs_.data(), inputs_.size()); }

  void run(std::size_t first, std::size_t count, const Options& options) {
    make_room(first, count);
    const std::span<Power> powers = std::span(memory_->powers).first(count);
    const std::uint8_t* start = results_[first].data();
    const auto encode_piece = [&](std::size_t begin, std::size_t end) {
      Encoders encoders{RandomBytes(end - begin), PssEncoder(engine_.host_simd_level())};
      for (std::size_t i = begin; i < end; ++i) {
        Power& power = powers[i] = key_of_(first + i);
        power.result = results_[first + i].data();
        power.input = inputs_.data() + (power.result - start);
        encode(first + i, power, encoders);
      }
      encoders.pss.finish();
    };
    const auto decode_piece = [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) decode(first + i, powers[i]);
      const Power& last = powers[end - 1];
      wipe(inputs_.data() + (powers[begin].result - start),
           static_cast<std::size_t>(last.result - powers[begin].result) + last.key->n.size());
    };
    engine_.pool().for_pieces(count, kGrain, std::cref(encode_piece));
    compute_powers(engine_, powers, options);
    engine_.pool().for_pieces(count, kGrain, std::cref(decode_piece));
    inputs_ = {};
  }

 private:
  struct Memory {
    SecretBytes inputs;
    std::vector<Power> powers;
  };

  // Inputs lie as the results do, in a buffer of their own.
  void make_room(std::size_t first, std::size_t count) {
    const ByteSpan last = results_[first + count - 1];
    const std::size_t bytes = static_cast<std::size_t>(last.data() - results_[first].data()) + last.size();
    if (memory_->inputs.size() < bytes) memory_->inputs.resize(bytes);
    if (memory_->powers.size() < count) memory_->powers.resize(count);
    inputs_ = std::span(memory_->inputs).first(bytes);
  }

  void encode(std::size_t item, Power& power, Encoders& encoders) {
    Outcome outcome{.status = Status::unsuitable_key, .detail = encoding_.key_problem(*power.key)};
    if (outcome.detail.empty())
      outcome = encoding_.encode({item, *power.key, {power.input, power.key->n.size()}}, encoders);
    if (outcome.status == Status::ok) return;
    power.input = nullptr;
    results_.fail(item, outcome.status, std::move(outcome.detail));
  }

  void decode(std::size_t item, const Power& power) {
    if (power.input == nullptr) return;
    std::size_t length = power.key->n.size();
    const Status status = power.faulty ? Status::fault : encoding_.decode({item, *power.key, results_[item]}, length);
    if (status == Status::ok) {
      results_.shorten(item, length);
    } else {
      results_.fail(item, status);
    }
  }

  EngineCore& engine_;
  const Encoding& encoding_;
  const KeyOf& key_of_;
  ResultsWriter& results_;
  Spares<Memory>::Loan memory_ = engine_.borrow<Memory>();
  ByteSpan inputs_;  // what has still to be wiped
};

template <class Key>
void run(const Engine& engine, const OneOrEach<Key>& keys, std::size_t count, const Encoding& encoding,
         Results& results, const Options& options) {
  EngineCore& core = EngineCore::enter(engine);
  if (keys.shared()) {
    const std::string problem = encoding.key_problem(Access::public_half(keys[0]));
    if (!problem.empty()) throw Error(ErrorCode::unsuitable_key, problem);
  }
  require_a_key_for_each(keys, count);
  const KeyOf key_of = [&](std::size_t item) { return power_by(keys[item]); };
  const auto room = [&](std::size_t item) { return Access::public_half(keys[item]).n.size(); };
  ResultsWriter writer(results, count, room, core.pool());
  if (count == 0) return;
  const auto run_slice = [&](std::size_t first, std::size_t length) {
    Slice(core, encoding, key_of, writer).run(first, length, options);
  };
  for_each_slice(core, workload_of(count, key_of(0), keys.shared(), options), std::cref(run_slice));
}

}  // namespace

void encode_and_raise(const Engine& engine, const PublicKeys& keys, std::size_t count, const Encoding& encoding,
                      Results& results) {
  run(engine, keys, count, encoding, results, {});
}

void encode_and_raise(const Engine& engine, const PrivateKeys& keys, std::size_t count, const Encoding& encoding,
                      Results& results, const Options& options) {
  run(engine, keys, count, encoding, results, options);
}

Mask mask_if_below(ByteView a, ByteView b) {
  const auto word = [](const std::uint8_t* bytes) {
    std::uint32_t value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return std::uint64_t{be32toh(value)};
  };
  std::uint64_t borrow = 0;
  std::size_t left = a.size();
  for (; left >= 4; left -= 4) borrow = (word(&a[left - 4]) - word(&b[left - 4]) - borrow) >> 63;
  for (; left > 0; --left) borrow = (std::uint64_t{a[left - 1]} - b[left - 1] - borrow) >> 63;
  return mask_from_bit(borrow);
}

Outcome copy_number(const Block& block, ByteView number, std::string_view name) {
  if (number.size() != block.bytes.size()) return wrong_length(name, number.size(), block.bytes.size());
  std::ranges::copy(number, block.bytes.begin());
  if (declassify(mask_if_below(block.bytes, block.key.n)) != 0) return {};
  return {Status::out_of_range, "the " + std::string(name) + " is not below the modulus"};
}

Outcome wrong_length(std::string_view name, std::size_t length, std::size_t expected) {
  return {Status::wrong_length, "the " + std::string(name) + " has " + std::to_string(length) +
                                    (length == 1 ? " byte, not " : " bytes, not ") + std::to_string(expected)};
}

std::string too_short_for(const PublicState& key, std::string_view scheme, Hash hash) {
  return "a key of " + std::to_string(key.bits) + " bits is too short for " + std::string(scheme) + " with " +
         std::string(info(hash).name);
}

std::string unless_unrestricted(const PublicState& key) {
  return key.restriction.pss_only ? "this is an RSA-PSS key, which is for PSS signatures only" : std::string();
}

}  // namespace gpucrypt::rsa
