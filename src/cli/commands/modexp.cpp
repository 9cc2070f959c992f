// `gpucrypt modexp`.
#include "cli/commands/command.hpp"
#include "cli/io/power_lines.hpp"

namespace gpucrypt::cli {
namespace {

void define_modexp(CLI::App& command) {
  static EngineOptions engine;
  static std::string method = modexp::Method().name();
  static bool hex = false;
  static std::string path;
  add_engine_options(command, engine);
  command
      .add_option("--method", method,
                  std::string("fixed-window (the default, and the only one for secrets), ") + kPlanMethodsHelp)
      ->type_name("METHOD");
  command.add_flag("--hex", hex, "All numbers are hex, in and out (default: decimal, or hex after 0x)");
  add_input_file(command, path);
  set_action(command, [] {
    const modexp::Options options{.method = parse_method(method)};
    return run_lines(power_lines(Engine(engine), options, hex ? Radix::hex : Radix::decimal), path);
  });
}

const Command kModexpCommand("modexp", "Compute base^exponent mod modulus for each line of three numbers",
                             define_modexp);

}  // namespace
}  // namespace gpucrypt::cli
