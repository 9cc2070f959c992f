// What the commands have in common. Each file in this folder defines one, with CLI11.
#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/io/header.hpp"
#include "cli/io/output.hpp"
#include "cli/io/text.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/modexp.hpp"

namespace gpucrypt::cli {

/// An object of this type at namespace scope adds a command to the tool.
struct Command {
  /// `define` gives the command its options and its action.
  Command(const std::string& name, const std::string& summary, void (*define)(CLI::App& command));
};

/// Runs `action` if this command is the one given, once all arguments are known to be good.
void set_action(CLI::App& command, std::function<ExitStatus()> action);

/// Parses the arguments, and runs the command that they name.
ExitStatus run_command(int argc, char** argv);

// An option's type name tells the completions what to offer: files for FILE and KEY, and the words of {a,b}.

/// Such as "{a,b}".
std::string choices(const std::vector<std::string>& words);

/// A whole number in decimal, or in hex after 0x. CLI11's own would take 010 for 8.
CLI::Option* add_number(CLI::App& command, const std::string& name, std::uint64_t least, std::uint64_t most,
                        std::function<void(std::uint64_t)> set, const std::string& help);

/// Adds --backend and --threads.
void add_engine_options(CLI::App& command, EngineOptions& options);

/// Adds the optional FILE of a command that reads lines.
CLI::Option* add_input_file(CLI::App& command, std::string& path);
void add_input_files(CLI::App& command, std::vector<std::string>& paths, const std::string& help);

/// How a command's byte strings are written.
struct Encodings {
  Encoding both = Encoding::hex;
  std::optional<Encoding> of_output{};

  [[nodiscard]] Column column(std::vector<std::string> names) const;
  [[nodiscard]] std::function<void(SecretText& out, ByteView bytes)> printer() const;
};

/// These add --encoding and --output-encoding.
CLI::Option* add_encoding(CLI::App& command, Encodings& encodings);
CLI::Option* add_output_encoding(CLI::App& command, Encodings& encodings);

/// Prints an object of these fields, after "format_version" and the library's "version".
void write_report(const nlohmann::ordered_json& fields);

inline constexpr const char* kPlanMethodsHelp =
    "naive, binary-ltr, binary-rtl, cmm-sdr, m-ary:M, modified-m-ary:M, reduced-m-ary:M, clnw:L, vlnw:L:R, "
    "vlnw-rtl:L:R, addition-chain, or file:PLAN.json";

/// A built-in method, or the plan in the file that follows "file:". Throws if there is neither.
modexp::Method parse_method(const std::string& name);

}  // namespace gpucrypt::cli
