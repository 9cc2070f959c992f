#include <exception>
#include <iostream>
#include <map>
#include <utility>

#include "cli/command.hpp"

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

ExitStatus run(int argc, char** argv) {
  CLI::App app("Public-key arithmetic in batches, on GPUs and on the CPU's vector units.", "gpucrypt");
  app.set_version_flag("--version", std::string("gpucrypt ") + version());
  app.footer("Exit status: 0 all well, 1 an item failed or was bad, 2 the call itself was wrong.");
  app.require_subcommand(0, 1);
  for (const auto& [name, definition] : definitions()) definition.define(*app.add_subcommand(name, definition.summary));
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::ok : ExitStatus::call_failed;
  }
  if (!chosen_action) {
    std::cerr << app.help();
    return ExitStatus::call_failed;
  }
  return chosen_action();
}

}  // namespace

Command::Command(const std::string& name, const std::string& summary, void (*define)(CLI::App&)) {
  definitions()[name] = {summary, define};
}

void set_action(CLI::App& command, std::function<ExitStatus()> action) {
  command.callback([action = std::move(action)] { chosen_action = action; });
}

void add_engine_options(CLI::App& command, EngineOptions& options) {
  static const std::map<std::string, Backend> backends = {
      {"auto", Backend::automatic}, {"cuda", Backend::cuda}, {"cpu", Backend::cpu}, {"reference", Backend::reference}};
  command
      .add_option_function<std::string>(
          "--backend", [&options](const std::string& name) { options.backend = backends.at(name); },
          "Where to compute (default: auto)")
      ->check(CLI::IsMember(backends));
  command.add_option("--threads", options.threads, "Host threads (default: all that the process may use)")
      ->check(CLI::Range(1, 4096));
}

void add_input_file(CLI::App& command, std::string& path) {
  command.add_option("FILE", path, "One item a line (default, or -: standard input)");
}

}  // namespace gpucrypt::cli

int main(int argc, char** argv) {
  using gpucrypt::cli::ExitStatus;
  try {
    return static_cast<int>(gpucrypt::cli::run(argc, argv));
  } catch (const std::exception& error) {
    std::cerr << "gpucrypt: " << error.what() << '\n';
    return static_cast<int>(ExitStatus::call_failed);
  }
}
