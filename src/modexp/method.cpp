#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "gpucrypt/error.hpp"
#include "gpucrypt/modexp.hpp"
#include "modexp/prepared.hpp"
#include "plan/planners.hpp"

namespace gpucrypt::modexp {
namespace {

struct NamedMethod {
  std::string_view name;
  Plan (*planner)(ByteView exponent);
};

constexpr std::array<NamedMethod, 3> kMethods = {{
    {"fixed-window", nullptr},
    {"binary-rtl", plan_binary_rtl},
    {"cmm-sdr", plan_cmm_sdr},
}};

detail::MethodState find_method(std::string_view name) {
  std::string known;
  for (const NamedMethod& method : kMethods) {
    if (method.name == name) return {std::string(name), method.planner};
    known += (known.empty() ? "" : ", ") + std::string(method.name);
  }
  throw Error(ErrorCode::invalid_argument, "there is no method '" + std::string(name) + "'; the methods are " + known);
}

}  // namespace

Method::Method() : Method(kMethods.front().name) {}

Method::Method(std::string_view name) : state_(std::make_shared<detail::MethodState>(find_method(name))) {}

const std::string& Method::name() const noexcept { return state_->name; }

bool Method::constant_time() const noexcept { return state_->planner == nullptr; }

}  // namespace gpucrypt::modexp
