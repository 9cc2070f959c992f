#include <cstdint>
#include <limits>
#include <string>

#include "cli/command.hpp"
#include "cli/ntru_job.hpp"

namespace gpucrypt::cli {
namespace {

NtruArguments ntru_arguments;

CLI::App& add_ntru_command(CLI::App& ntru, const std::string& name, const std::string& summary,
                           const std::string& key_flag, const std::string& key_help) {
  CLI::App& command = *ntru.add_subcommand(name, summary);
  command
      .add_option("--params", ntru_arguments.params, "ntruhps2048509, ntruhps2048677, ntruhps4096821 or ntruhrss701")
      ->required()
      ->type_name("P");
  command.add_option(key_flag, ntru_arguments.key, key_help)->required()->type_name("KEY");
  return command;
}

void define_ntru(CLI::App& ntru) {
  ntru.require_subcommand(1);

  CLI::App& keygen = add_ntru_command(ntru, "keygen", "Make a key", "--out", "Writes KEY (mode 0600) and KEY.pub, raw");
  keygen.add_flag("--force", ntru_arguments.force, "Replace files that exist");
  set_action(keygen, [] {
    ntru_keygen(ntru_arguments);
    return ExitStatus::ok;
  });

  CLI::App& encaps = add_ntru_command(ntru, "encaps", "Print lines of a new ciphertext and its secret, in hex", "--key",
                                      "A public key");
  // Checked as a signed number, or -1 would wrap round to a count that never ends.
  encaps.add_option("--count", ntru_arguments.count, "How many (default: 1)")
      ->check(CLI::Range(std::int64_t{0}, std::numeric_limits<std::int64_t>::max()).description(""))
      ->type_name("N");
  add_engine_options(encaps, ntru_arguments.engine);
  set_action(encaps, [] {
    ntru_encaps(ntru_arguments);
    return ExitStatus::ok;
  });

  CLI::App& decaps = add_ntru_command(ntru, "decaps", "Print the secret of a ciphertext, in hex, on each line", "--key",
                                      "A private key");
  add_engine_options(decaps, ntru_arguments.engine);
  add_input_file(decaps, ntru_arguments.input);
  set_action(decaps, [] { return run_lines(ntru_decaps_job(ntru_arguments), ntru_arguments.input); });
}

const Command kNtruCommand("ntru", "Make NTRU keys; encapsulate and decapsulate", define_ntru);

}  // namespace
}  // namespace gpucrypt::cli
