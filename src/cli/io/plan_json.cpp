#include "cli/io/plan_json.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <istream>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <system_error>

#include "cli/io/input.hpp"

namespace gpucrypt::cli {
namespace {

using modexp::Plan;
using nlohmann::json;

constexpr int kFormatVersion = 1;
constexpr std::array<const char*, 3> kOperationNames = {"square", "multiply", "invert"};

// The longest plan fits these with room to spare, and they bound what a wrong file can cost.
constexpr std::size_t kMaxFileBytes = std::size_t{1} << 27;
constexpr std::size_t kMaxTokenBytes = std::size_t{1} << 20;
constexpr std::size_t kMaxKeptValues = 4096;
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

// The file as a stream, so that a wrong one is refused at its first wrong byte, and none is held whole.
class PlanText : public std::streambuf {
 public:
  explicit PlanText(const std::string& path) : file_(path), reader_(file_) {}

  void end_token() { token_bytes_ = 0; }
  [[nodiscard]] bool at_end() const { return at_end_; }
  /// That of the last byte which was taken.
  [[nodiscard]] std::size_t line() const { return line_; }

 private:
  int_type underflow() override {
    if (unread_.empty()) unread_ = reader_.next();
    at_end_ = unread_.empty();
    return at_end_ ? traits_type::eof() : traits_type::to_int_type(unread_.front());
  }

  int_type uflow() override {
    const int_type next = underflow();
    if (at_end_) return next;
    if (++bytes_ > kMaxFileBytes || ++token_bytes_ > kMaxTokenBytes)
      throw std::runtime_error("it is too large to be a plan");
    if (last_ == '\n' || (last_ == '\r' && next != '\n')) ++line_;
    unread_.remove_prefix(1);
    return last_ = next;
  }

  InputFile file_;
  TextReader reader_;
  std::string_view unread_;
  std::size_t bytes_ = 0;
  std::size_t token_bytes_ = 0;
  std::size_t line_ = 1;
  int_type last_ = 0;
  bool at_end_ = false;
};

// A step that takes no work, such as squaring 1, has a number in the file but none in the plan.
class StepReader {
 public:
  // A fault waits for finish(), as the file may turn out to be of a version whose steps are written otherwise.
  void add(const json& step) {
    try {
      if (problem_.empty()) add_checked(step);
    } catch (const std::runtime_error& error) {
      problem_ = error.what();
    }
  }

  Plan finish(const json& result) {
    if (!problem_.empty()) throw std::runtime_error(problem_);
    plan_.set_result(value(result, "\"result\""));
    return std::move(plan_);
  }

 private:
  void add_checked(const json& step) {
    if (values_.size() > 2 * Plan::kMaxSteps) throw std::runtime_error("it is too large to be a plan");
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
  std::string problem_;
};

// Gives the steps to `steps` as they come. What it returns has the other fields, with their lists and objects emptied.
json parse_plan(PlanText& text, StepReader& steps) {
  using Event = json::parse_event_t;
  bool in_steps = false;
  std::size_t kept_values = 0;
  std::size_t step_values = 0;
  const auto keep = [&](int depth, Event event, json& value) {
    text.end_token();
    if (depth == 2) step_values = 0;
    if (depth > kMaxDepth || (depth < 2 && ++kept_values > kMaxKeptValues) ||
        (in_steps && ++step_values > kMaxKeptValues)) {
      throw std::runtime_error("it is too large or too deeply nested to be a plan");
    }
    if (depth == 1 && event == Event::key) {
      in_steps = value == "steps";
      step_values = 0;
      if (in_steps) steps = {};
    }
    if (depth < 2) return true;
    if (!in_steps || event == Event::key) return false;
    if (depth > 2 || event == Event::array_start || event == Event::object_start) return true;
    steps.add(value);
    return false;
  };
  try {
    std::istream stream(&text);
    return json::parse(stream, keep);
  } catch (const json::parse_error&) {
    // The library's own message would quote the file, which may be a key given by mistake.
    if (text.at_end()) throw std::runtime_error("it ends before its JSON is complete");
    throw std::runtime_error("line " + std::to_string(text.line()) + " is not JSON");
  } catch (const json::out_of_range&) {
    throw std::runtime_error("it holds a number that is too large");
  }
}

Plan read_plan(const std::string& path) {
  if (path.empty() || path == "-") throw std::runtime_error("write a file's name after 'file:'");
  PlanText text(path);
  StepReader steps;
  const json document = parse_plan(text, steps);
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
  return steps.finish(field("result"));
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
    return read_plan(path);
  } catch (const std::system_error& error) {
    throw std::runtime_error("cannot read the plan '" + path + "': " + error.code().message());
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot read the plan '" + path + "': " + error.what());
  }
}

}  // namespace gpucrypt::cli
