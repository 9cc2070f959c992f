#include <algorithm>
#include <bit>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "primitives/modexp/operations.hpp"
#include "primitives/modexp/prepared.hpp"
#include "queue/request.hpp"

namespace gpucrypt::modexp {
namespace {

using gpucrypt::detail::Kind;
using gpucrypt::detail::QueueAccess;
using gpucrypt::detail::request_for_failed;
using gpucrypt::detail::RequestState;

// Built-in methods of one name are the same, however many objects there are.
std::size_t method_identity(const detail::MethodState& method) {
  return method.built_in ? std::hash<std::string>{}(method.name) : reinterpret_cast<std::size_t>(&method);
}

class PowerRequest final : public RequestState {
 public:
  PowerRequest(ByteView base, const Exponent& exponent, const Modulus& modulus, const Options& options)
      : base_(base.begin(), base.end()), exponent_(exponent), modulus_(modulus), options_(options) {}

  [[nodiscard]] Kind kind() const override {
    return {.call = typeid(PowerRequest),
            .size_class = size_class(modulus_bytes()),
            .exponent_bytes = std::bit_ceil(exponent_bytes()),
            .method = method_identity(detail::Access::state(options_.method))};
  }

  [[nodiscard]] Workload workload(std::size_t count) const override {
    return FixedWindow::workload({modulus_bytes(), 8 * exponent_bytes()}, count);
  }

  [[nodiscard]] std::size_t result_room() const override { return detail::Access::state(modulus_).bytes_as_passed(); }

  void compute(const Engine& engine, std::span<const RequestState* const> batch, Outputs& outputs) const override {
    std::vector<ByteView> bases;
    std::vector<std::reference_wrapper<const Exponent>> exponents;
    std::vector<std::reference_wrapper<const Modulus>> moduli;
    for (const RequestState* state : batch) {
      const auto& request = static_cast<const PowerRequest&>(*state);
      bases.emplace_back(request.base_);
      exponents.emplace_back(request.exponent_);
      moduli.emplace_back(request.modulus_);
    }
    power(engine, bases, exponents, moduli, outputs.results, options_);
  }

 private:
  // A number of another length is padded, or fails in the batch.
  static std::size_t within_sizes(std::size_t bytes) { return std::clamp<std::size_t>(bytes, 1, kMaxBits / 8); }
  [[nodiscard]] std::size_t modulus_bytes() const { return within_sizes(result_room()); }
  [[nodiscard]] std::size_t exponent_bytes() const {
    return within_sizes(detail::Access::state(exponent_).bytes().size());
  }

  SecretBytes base_;
  Exponent exponent_;
  Modulus modulus_;
  Options options_;
};

}  // namespace

Request power_request(ByteArgument base, const Exponent& exponent, const Modulus& modulus, const Options& options) {
  if (const auto failed = request_for_failed({base})) return *failed;
  return QueueAccess::request(std::make_shared<PowerRequest>(base, exponent, modulus, options));
}

}  // namespace gpucrypt::modexp
