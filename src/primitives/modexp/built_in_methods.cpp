#include "primitives/modexp/built_in_methods.hpp"

#include <array>
#include <charconv>
#include <string>

#include "gpucrypt/error.hpp"
#include "plan/planners.hpp"

namespace gpucrypt::modexp {
namespace {

using Parameters = std::array<unsigned, 2>;

struct BuiltIn {
  std::string_view usage;  // the name, and a letter for each parameter
  Plan (*planner)(ByteView exponent, Parameters parameters);
  unsigned least = 0;  // of each parameter
  unsigned most = 0;
};

constexpr auto kBuiltIns = std::to_array<BuiltIn>({
    {kFixedWindow, nullptr},
    {"naive", [](ByteView e, Parameters) { return draft_naive(e); }},
    {"binary-ltr", [](ByteView e, Parameters) { return draft_m_ary(e, 2); }},
    {"binary-rtl", [](ByteView e, Parameters) { return draft_binary_rtl(e); }},
    {"cmm-sdr", [](ByteView e, Parameters) { return draft_cmm_sdr(e); }},
    {"m-ary:M", [](ByteView e, Parameters p) { return draft_m_ary(e, p[0]); }, 2, kMaxRadix},
    {"modified-m-ary:M", [](ByteView e, Parameters p) { return draft_modified_m_ary(e, p[0]); }, 2, kMaxRadix},
    {"reduced-m-ary:M", [](ByteView e, Parameters p) { return draft_reduced_m_ary(e, p[0]); }, 2, kMaxRadix},
    {"clnw:L", [](ByteView e, Parameters p) { return draft_clnw(e, p[0]); }, 1, kMaxWindowBits},
    {"vlnw:L:R", [](ByteView e, Parameters p) { return draft_vlnw_ltr(e, p[0], p[1]); }, 1, kMaxWindowBits},
    {"vlnw-rtl:L:R", [](ByteView e, Parameters p) { return draft_vlnw_rtl(e, p[0], p[1]); }, 1, kMaxWindowBits},
    {"addition-chain", [](ByteView e, Parameters) { return draft_addition_chain(e); }},
});

std::string_view stem(std::string_view name) { return name.substr(0, name.find(':')); }

Parameters parse_parameters(const BuiltIn& method, std::string_view name) {
  const std::size_t count = (method.usage.size() - stem(name).size()) / 2;
  const char* next = name.data() + stem(name).size();
  const char* const end = name.data() + name.size();
  Parameters parameters{};
  bool good = true;
  for (std::size_t i = 0; good && i < count; ++i) {
    good = next != end && *next == ':';
    if (good) {
      const std::string_view rest(next + 1, end);
      const bool hex = rest.starts_with("0x") || rest.starts_with("0X");
      const auto parsed = std::from_chars(rest.data() + (hex ? 2 : 0), end, parameters[i], hex ? 16 : 10);
      next = parsed.ptr;
      good = parsed.ec == std::errc();
    }
    good = good && method.least <= parameters[i] && parameters[i] <= method.most;
  }
  if (good && next == end) return parameters;
  std::string message = "the method '" + std::string(name) + "' must be written " + std::string(method.usage);
  if (count > 0) {
    message += std::string(count == 1 ? ", with a number" : ", with numbers") + " from " +
               std::to_string(method.least) + " to " + std::to_string(method.most);
  }
  throw Error(ErrorCode::invalid_argument, message);
}

}  // namespace

Planner built_in_planner(std::string_view name) {
  for (const BuiltIn& method : kBuiltIns) {
    if (stem(method.usage) != stem(name)) continue;
    const Parameters parameters = parse_parameters(method, name);
    if (method.planner == nullptr) return {};
    return [planner = method.planner, parameters](ByteView exponent) { return planner(exponent, parameters); };
  }
  std::string known;
  for (const BuiltIn& method : kBuiltIns) known += (known.empty() ? "" : ", ") + std::string(method.usage);
  throw Error(ErrorCode::invalid_argument, "there is no method '" + std::string(name) + "'; the methods are " + known);
}

}  // namespace gpucrypt::modexp
