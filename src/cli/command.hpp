// What the files named *_command.cpp have in common. They alone use CLI11, and they leave the work to other files.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include "cli/exit_status.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt::cli {

/// An object of this type at namespace scope adds a command to the tool.
struct Command {
  /// `define` gives the command its options and its action.
  Command(const std::string& name, const std::string& summary, void (*define)(CLI::App& command));
};

/// Runs `action` if this command is the one given, once all arguments are known to be good.
void set_action(CLI::App& command, std::function<ExitStatus()> action);

/// Adds --backend and --threads.
void add_engine_options(CLI::App& command, EngineOptions& options);

/// Adds the optional FILE of a command that reads lines.
void add_input_file(CLI::App& command, std::string& path);

}  // namespace gpucrypt::cli
