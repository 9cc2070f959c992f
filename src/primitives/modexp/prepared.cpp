#include "primitives/modexp/prepared.hpp"

#include <memory>

#include "base/secret.hpp"

namespace gpucrypt::modexp {
namespace detail {

std::optional<ByteView> within_limit(ByteView number) {
  constexpr std::size_t kMaxBytes = kMaxBits / 8;
  if (number.size() <= kMaxBytes) return number;
  if (declassify(mask_if_all_zero(number.first(number.size() - kMaxBytes))) == 0) return std::nullopt;
  return number.last(kMaxBytes);
}

ModulusState::ModulusState(ByteView big_endian)
    : bytes_as_passed_(big_endian.size()), status_(gpucrypt::detail::status_of(big_endian)) {
  if (status_ != Status::ok) return;
  const std::optional<ByteView> number = within_limit(big_endian);
  if (!number) {
    status_ = Status::number_too_large;
  } else if (!number->empty() && declassify(number->back() & 1) != 0) {
    odd_.emplace(*number);
  } else if (mask_if_all_zero(*number) != 0) {
    status_ = Status::zero_modulus;
  } else {
    even_.assign(number->begin(), number->end());
  }
}

std::shared_ptr<const Planned> ExponentState::plan(const MethodState& method) const {
  const std::scoped_lock lock(mutex_);
  Kept& kept = plans_[method.name];
  const bool same_method = kept.method.get() == &method || (kept.method && kept.method->built_in && method.built_in);
  if (!same_method) kept = {method.shared_from_this(), method.plan(bytes_)};
  return kept.planned;
}

}  // namespace detail

Modulus::Modulus(ByteArgument big_endian) : state_(std::make_shared<detail::ModulusState>(big_endian)) {}

Exponent::Exponent(ByteArgument big_endian) : state_(std::make_shared<detail::ExponentState>(big_endian)) {}

}  // namespace gpucrypt::modexp
