#include "cli/plan_json.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <system_error>

#include "cli/line_reader.hpp"

namespace gpucrypt::cli {
namespace {

using modexp::Plan;
using nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr std::array<const char*, 3> kOperationNames = {"square", "multiply", "invert"};

// The longest plan fits these with room to spare, and they bound what a wrong file can cost.
constexpr std::size_t kMaxFileBytes = std::size_t{1} << 27;
constexpr std::size_t kMaxParseEvents = 8 * Plan::kMaxSteps;
constexpr std::size_t kMaxObjects = 64;
constexpr int kMaxDepth = 8;

std::string json_string(const std::string& text) {
  return json(text).dump(-1, ' ', false, json::error_handler_t::replace);
}

std::string json_step(const Plan::Step& step) {
  const std::string right = step.operation == Plan::Operation::multiply ? ", " + std::to_string(step.right) : "";
  return std::string("\n    [\"") + kOperationNames[static_cast<std::size_t>(step.operation)] + "\", " +
         std::to_string(step.left) + right + "]";
}

template <class Element, class Print>
std::string json_list(const std::vector<Element>& elements, const Print& print, const char* separator = ", ") {
  std::string text = "[";
  for (const Element& element : elements) (text += text.size() > 1 ? separator : "") += print(element);
  return text + "]";
}

std::string read_text(const std::string& path) {
  if (path.empty() || path == "-") throw std::runtime_error("write a file's name after 'file:'");
  std::string text;
  LineReader reader(path);
  while (const auto line = reader.next()) {
    if (line->too_long || text.size() > kMaxFileBytes) throw std::runtime_error("it is too large to be a plan");
    (text += line->text) += '\n';
  }
  return text;
}

json parse(const std::string& text) {
  std::size_t events = 0;
  std::size_t objects = 0;
  const auto within_limits = [&](int depth, json::parse_event_t event, json& /*value*/) {
    if (event == json::parse_event_t::object_start) ++objects;
    if (++events > kMaxParseEvents || objects > kMaxObjects || depth > kMaxDepth) {
      throw std::runtime_error("it is too large or too deeply nested to be a plan");
    }
    return true;
  };
  try {
    return json::parse(text, within_limits);
  } catch (const json::parse_error& error) {
    // The library's own message would quote the file, which may be a key given by mistake.
    if (error.byte > text.size()) throw std::runtime_error("it ends before its JSON is complete");
    const auto line = 1 + std::ranges::count(text.substr(0, error.byte - 1), '\n');
    throw std::runtime_error("line " + std::to_string(line) + " is not JSON");
  } catch (const json::out_of_range&) {
    throw std::runtime_error("it holds a number that is too large");
  }
}

// A step that takes no work, such as squaring 1, has a number in the file but none in the plan.
class StepReader {
 public:
  void add(const json& step) {
    const std::string place = "the step that makes value " + std::to_string(values_.size());
    const auto is = [&](Plan::Operation operation, std::size_t operands) {
      return step.is_array() && step.size() == 1 + operands &&
             step[0] == kOperationNames[static_cast<std::size_t>(operation)];
    };
    if (is(Plan::Operation::square, 1)) {
      values_.push_back(plan_.square(value(step[1], place)));
    } else if (is(Plan::Operation::multiply, 2)) {
      values_.push_back(plan_.multiply(value(step[1], place), value(step[2], place)));
    } else if (is(Plan::Operation::invert, 1)) {
      values_.push_back(plan_.invert(value(step[1], place)));
    } else {
      throw std::runtime_error(place + R"( must be ["square", A], ["multiply", A, B] or ["invert", A])");
    }
  }

  Plan finish(const json& result) {
    plan_.set_result(value(result, "\"result\""));
    return std::move(plan_);
  }

 private:
  [[nodiscard]] Plan::Value value(const json& number, const std::string& place) const {
    // Some programs write 2 as 2.0.
    const double index = number.is_number() ? number.get<double>() : -1;
    if (index >= 0 && index < static_cast<double>(values_.size()) && index == std::floor(index)) {
      return values_[static_cast<std::size_t>(index)];
    }
    throw std::runtime_error(place + " must name a value by a number from 0 to " + std::to_string(values_.size() - 1));
  }

  Plan plan_;
  std::vector<Plan::Value> values_ = {Plan::kBase, Plan::kOne};
};

Plan to_plan(const json& document) {
  if (!document.is_object()) throw std::runtime_error("it must be one object, as `plan --json` prints for one method");
  const auto field = [&](const std::string& name) -> const json& {
    if (!document.contains(name)) throw std::runtime_error("it has no \"" + name + "\"");
    return document[name];
  };
  if (!field("format_version").is_number())
    throw std::runtime_error("\"format_version\" must be a number, not in quotes");
  if (field("format_version") != kFormatVersion) {
    throw std::runtime_error("this release reads only \"format_version\" " + std::to_string(kFormatVersion));
  }
  if (!document.contains("steps")) throw std::runtime_error("it has no \"steps\", which `plan --brief` leaves out");
  if (!field("steps").is_array()) throw std::runtime_error("\"steps\" must be a list");
  StepReader reader;
  for (const json& step : field("steps")) reader.add(step);
  return reader.finish(field("result"));
}

}  // namespace

std::string plan_to_json(const ShownPlan& shown, bool brief) {
  std::string text = "{\n  \"format_version\": " + std::to_string(kFormatVersion);
  const auto add = [&](const std::string& name, const std::string& value) {
    text += ",\n  \"" + name + "\": " + value;
  };
  add("method", json_string(shown.method));
  add("exponent", json_string(shown.exponent));
  if (!shown.error.empty()) {
    add("error", json_string(shown.error));
    return text + "\n}";
  }

  const Plan& plan = shown.plan;
  const modexp::PlanNotes& notes = plan.notes();
  add("squarings", std::to_string(plan.count(Plan::Operation::square)));
  add("multiplications", std::to_string(plan.count(Plan::Operation::multiply)));
  add("inversions", std::to_string(plan.count(Plan::Operation::invert)));
  add("table_size", std::to_string(notes.table_size));
  add("slots", std::to_string(plan.slots()));
  if (notes.radix != 0) {
    add("radix", std::to_string(notes.radix));
    add("digits", json_list(notes.digits, [](int digit) { return std::to_string(digit); }));
  }
  if (!notes.windows.empty()) add("windows", json_list(notes.windows, json_string));
  if (!brief) {
    if (!shown.chain.empty()) add("chain", json_list(shown.chain, json_string));
    add("result", std::to_string(plan.result()));
    add("steps", json_list(plan.steps(), json_step, ","));
  }
  return text + "\n}";
}

Plan read_plan_file(const std::string& path) {
  try {
    return to_plan(parse(read_text(path)));
  } catch (const std::system_error& error) {
    throw std::runtime_error("cannot read the plan '" + path + "': " + error.code().message());
  } catch (const std::exception& error) {
    throw std::runtime_error("cannot read the plan '" + path + "': " + error.what());
  }
}

}  // namespace gpucrypt::cli
