// `gpucrypt plan`.
#include <algorithm>
#include <array>

#include "cli/commands/command.hpp"
#include "cli/io/plan_json.hpp"
#include "gpucrypt/gmp.hpp"

namespace gpucrypt::cli {
namespace {

using modexp::Plan;

struct PlanRequest {
  /// With none, a few usual ones are compared.
  std::vector<std::string> methods;
  std::string exponent;
  bool hex = false;
  bool json = false;
  /// Leaves out the steps and the chain.
  bool brief = false;
};

constexpr std::array kUsualMethods = {"binary-ltr", "binary-rtl",        "cmm-sdr",
                                      "m-ary:16",   "modified-m-ary:16", "reduced-m-ary:16",
                                      "clnw:4",     "vlnw:4:2",          "addition-chain"};

// About 10 MB of digits: enough for any usual method at 6144 bits.
constexpr std::size_t kMaxChainBits = std::size_t{1} << 25;

std::vector<std::string> chain_of(const Plan& plan) {
  std::vector<mpz_class> exponents = {1, 0};
  std::size_t bits = 0;
  for (const Plan::Step& step : plan.steps()) {
    mpz_class next = -exponents[step.left];
    if (step.operation != Plan::Operation::invert) next = exponents[step.left] + exponents[step.right];
    bits += mpz_sizeinbase(next.get_mpz_t(), 2);
    if (bits > kMaxChainBits) return {};
    exponents.push_back(std::move(next));
  }
  std::vector<std::string> chain = {"1"};
  for (std::size_t i = Plan::kFirstComputed; i < exponents.size(); ++i) chain.push_back(exponents[i].get_str());
  return chain;
}

// A long list keeps its ends.
std::string join(const std::vector<std::string>& words) {
  constexpr std::size_t kMostCharacters = 2000;
  constexpr std::size_t kEndCharacters = 200;
  std::string text;
  for (const std::string& word : words) (text += text.empty() ? "" : " ") += word;
  if (text.size() <= kMostCharacters) return text;
  const std::size_t head = text.find(' ', kEndCharacters);
  const std::size_t tail = text.rfind(' ', text.size() - kEndCharacters);
  if (tail == std::string::npos || head >= tail) return text;
  return text.substr(0, head) + " ..." + text.substr(tail) + " (all are in --json)";
}

constexpr std::array<std::string_view, 6> kCountNames = {"squarings", "multiplications", "inversions",
                                                         "steps",     "table size",      "slots"};

std::array<std::size_t, kCountNames.size()> counts_of(const Plan& plan) {
  return {plan.count(Plan::Operation::square),
          plan.count(Plan::Operation::multiply),
          plan.count(Plan::Operation::invert),
          plan.steps().size(),
          plan.notes().table_size,
          plan.slots()};
}

std::string spaces_after(std::string_view text, std::size_t width) {
  return std::string(width - std::min(width, text.size()), ' ');
}

std::string describe_one(const ShownPlan& shown, bool brief) {
  std::string text;
  const auto add = [&](std::string_view label, const std::string& value) {
    text += std::string(label) + spaces_after(label, 19) + value + "\n";
  };
  const modexp::PlanNotes& notes = shown.plan.notes();
  add("method", shown.method);
  add("exponent", shown.exponent);
  if (!notes.digits.empty()) {
    std::vector<std::string> digits(notes.digits.size());
    std::ranges::transform(notes.digits, digits.begin(), [](int digit) { return std::to_string(digit); });
    add("digits, base " + std::to_string(notes.radix), join(digits));
  }
  if (!notes.windows.empty()) add("windows", join(notes.windows));
  if (!brief) add("chain", shown.chain.empty() ? "(too long to show)" : join(shown.chain));
  const auto counts = counts_of(shown.plan);
  for (std::size_t i = 0; i < counts.size(); ++i) add(kCountNames[i], std::to_string(counts[i]));
  return text;
}

std::string compare(const std::vector<ShownPlan>& all) {
  static constexpr std::size_t kLeastColumn = 7;
  std::string heading = "method";
  for (const ShownPlan& shown : all) heading += spaces_after(heading, shown.method.size());
  const auto cell = [](std::size_t column, std::string_view value) {
    return "  " + spaces_after(value, std::max(kLeastColumn, kCountNames[column].size())) + std::string(value);
  };
  std::string text = heading;
  for (std::size_t i = 0; i < kCountNames.size(); ++i) text += cell(i, kCountNames[i]);
  for (const ShownPlan& shown : all) {
    text += "\n" + shown.method + spaces_after(shown.method, heading.size());
    if (!shown.error.empty()) {
      text += "  error";
      continue;
    }
    const auto counts = counts_of(shown.plan);
    for (std::size_t i = 0; i < counts.size(); ++i) text += cell(i, std::to_string(counts[i]));
  }
  return text + "\n";
}

std::string as_json(const std::vector<ShownPlan>& all, bool brief) {
  if (all.size() == 1) return plan_to_json(all.front(), brief) + "\n";
  std::string text;
  for (const ShownPlan& shown : all) text += (text.empty() ? "[" : ", ") + plan_to_json(shown, brief);
  return text + "]\n";
}

SecretBytes parse_exponent(const PlanRequest& request) {
  try {
    return parse_number(request.exponent, request.hex ? Radix::hex : Radix::decimal);
  } catch (const BadText& error) {
    throw BadText(std::string("the exponent ") + error.what());
  }
}

ExitStatus show_plans(const PlanRequest& request) {
  const SecretBytes exponent = parse_exponent(request);
  std::vector<std::string> names = request.methods;
  if (names.empty()) names.assign(kUsualMethods.begin(), kUsualMethods.end());
  const bool shows_chain = !request.brief && (request.json || names.size() == 1);

  ExitStatus status = ExitStatus::ok;
  std::vector<ShownPlan> all;
  for (const std::string& name : names) {
    const modexp::Method method = parse_method(name);
    ShownPlan shown{.method = name, .exponent = to_mpz(exponent).get_str()};
    try {
      shown.plan = method.plan(exponent);
      if (shows_chain) shown.chain = chain_of(shown.plan);
    } catch (const Error& error) {
      shown.error = error.what();
      write_error(name + ": " + shown.error + "\n");
      status = ExitStatus::item_failed;
    }
    all.push_back(std::move(shown));
  }

  if (request.json) {
    write_output(as_json(all, request.brief));
  } else if (all.size() > 1) {
    write_output(compare(all));
  } else {
    write_output(status == ExitStatus::ok ? describe_one(all.front(), request.brief) : "error\n");
  }
  return status;
}

void define_plan(CLI::App& command) {
  static PlanRequest request;
  command
      .add_option("--method", request.methods,
                  std::string(kPlanMethodsHelp) + ". Repeat it, or use commas, to compare (default: some of each kind)")
      ->type_name("METHOD")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--json", request.json, "Print JSON, which --method file:PLAN.json reads back");
  command.add_flag("--brief", request.brief, "Leave out the chain and the steps");
  command.add_flag("--hex", request.hex, "The exponent is hex (default: decimal, or hex after 0x)");
  command.add_option("EXPONENT", request.exponent, "A public exponent")->required();
  set_action(command, [] { return show_plans(request); });
}

const Command kPlanCommand("plan", "Show or compare how methods raise to an exponent", define_plan);

}  // namespace
}  // namespace gpucrypt::cli
