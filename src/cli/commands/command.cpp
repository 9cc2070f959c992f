#include "cli/commands/command.hpp"

#include <charconv>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <utility>

#include "cli/io/plan_json.hpp"

namespace gpucrypt::cli {
namespace {

struct Definition {
  std::string summary;
  void (*define)(CLI::App&);
};

std::map<std::string, Definition>& definitions() {
  static std::map<std::string, Definition> by_name;
  return by_name;
}

std::function<ExitStatus()> chosen_action;

template <class Value, class Target>
CLI::Option* add_choice(CLI::App& command, const std::string& name, const std::map<std::string, Value>& values,
                        Target& target, const std::string& help) {
  const auto set = [values, &target](const std::string& word) { target = values.at(word); };
  return command.add_option_function<std::string>(name, set, help)->check(CLI::IsMember(values));
}

const std::map<std::string, Encoding> kEncodings = {
    {"hex", Encoding::hex}, {"base64", Encoding::base64}, {"base64url", Encoding::base64url}};

// CLI11 would say only that something else is required, or that the word was not expected.
void refuse_unknown_word(const CLI::App& app, const std::string& path) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  if (!chosen.empty()) return refuse_unknown_word(*chosen.front(), path + " " + chosen.front()->get_name());
  std::vector<std::string> known;
  for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  const std::vector<std::string> words = app.remaining();
  if (!words.empty() && words.front().starts_with("--") && words.front() != "--") {
    const std::string option = words.front().substr(0, words.front().find('='));
    throw Error(ErrorCode::invalid_argument, "`" + path + "` has no option " + option + "; --help lists its options");
  }
  if (known.empty() || (!words.empty() && words.front().starts_with('-'))) return;
  const std::string problem = words.empty() ? "needs a command" : "has no command '" + words.front() + "'";
  throw Error(ErrorCode::invalid_argument,
              "`" + path + "` " + problem + "; choose from " + CLI::detail::join(known, ", "));
}

}  // namespace

Command::Command(const std::string& name, const std::string& summary, void (*define)(CLI::App&)) {
  definitions()[name] = {summary, define};
}

void set_action(CLI::App& command, std::function<ExitStatus()> action) {
  command.callback([action = std::move(action)] { chosen_action = action; });
}

ExitStatus run_command(int argc, char** argv) {
  CLI::App app("Public-key arithmetic in batches, on GPUs and on the CPU's vector units.", "gpucrypt");
  app.set_version_flag("--version", std::string("gpucrypt ") + version());
  app.footer("Exit status: 0 all well, 1 an item failed or was bad, 2 the run stopped.");
  app.require_subcommand(0, 1);
  for (const auto& [name, definition] : definitions()) definition.define(*app.add_subcommand(name, definition.summary));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::ostringstream out;
    std::ostringstream errors;
    const int status = app.exit(error, out, errors);
    if (status != 0) refuse_unknown_word(app, app.get_name());
    write_output(out.str());
    write_error(errors.str());
    return status == 0 ? ExitStatus::ok : ExitStatus::call_failed;
  }
  if (!chosen_action) {
    write_error(app.help());
    return ExitStatus::call_failed;
  }
  return chosen_action();
}

std::string choices(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "{" : ",") + word;
  return text + "}";
}

CLI::Option* add_number(CLI::App& command, const std::string& name, std::uint64_t least, std::uint64_t most,
                        std::function<void(std::uint64_t)> set, const std::string& help) {
  const auto parse = [=, set = std::move(set)](const std::string& text) {
    std::string_view digits = trimmed(text);
    if (digits.starts_with('+')) digits.remove_prefix(1);
    const bool hex = digits.starts_with("0x") || digits.starts_with("0X");
    if (hex) digits.remove_prefix(2);
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, hex ? 16 : 10);
    if (error != std::errc() || end != digits.end() || value < least || value > most) {
      throw CLI::ValidationError(name, "'" + text + "' is not a whole number from " + std::to_string(least) + " to " +
                                           std::to_string(most) + ", in decimal or in hex after 0x");
    }
    set(value);
  };
  return command.add_option_function<std::string>(name, parse, help)->type_name("N");
}

void add_engine_options(CLI::App& command, EngineOptions& options) {
  const std::map<std::string, Backend> backends = {
      {"auto", Backend::automatic}, {"cuda", Backend::cuda}, {"cpu", Backend::cpu}, {"reference", Backend::reference}};
  add_choice(command, "--backend", backends, options.backend, "Where to compute (default: auto)");
  add_number(
      command, "--threads", 1, 4096,
      [&options](std::uint64_t count) { options.threads = static_cast<unsigned>(count); },
      "Host threads (default: all that the process may use)");
}

CLI::Option* add_input_file(CLI::App& command, std::string& path) {
  return command.add_option("FILE", path, "One item a line (default, or -: standard input)")->type_name("");
}

void add_input_files(CLI::App& command, std::vector<std::string>& paths, const std::string& help) {
  // As "extra arguments", the one name [a,b] would be split in two. So any number are expected, and fewer are taken.
  constexpr int kAny = CLI::detail::expected_max_vector_size;
  command.add_option("FILE", paths, help)->type_name("")->expected(kAny, kAny)->allow_extra_args(false)->take_all();
}

Column Encodings::column(std::vector<std::string> names) const {
  return {std::move(names), [encoding = both](std::string_view text) { return parse_field(text, encoding); }};
}

std::function<void(SecretText&, ByteView)> Encodings::printer() const {
  return [encoding = of_output.value_or(both)](SecretText& out, ByteView bytes) { print_bytes(out, bytes, encoding); };
}

CLI::Option* add_encoding(CLI::App& command, Encodings& encodings) {
  return add_choice(command, "--encoding", kEncodings, encodings.both, "How byte strings are written (default: hex)");
}

CLI::Option* add_output_encoding(CLI::App& command, Encodings& encodings) {
  return add_choice(command, "--output-encoding", kEncodings, encodings.of_output, "Another for the output alone");
}

void write_report(const nlohmann::ordered_json& fields) {
  constexpr int kFormatVersion = 1;  // new fields do not change it
  nlohmann::ordered_json report = {{"format_version", kFormatVersion}, {"version", version()}};
  report.update(fields);
  write_output(report.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n");
}

modexp::Method parse_method(const std::string& name) {
  constexpr std::string_view kFile = "file:";
  if (!name.starts_with(kFile)) return modexp::Method(name);
  return {name, read_plan_file(name.substr(kFile.size()))};
}

}  // namespace gpucrypt::cli
