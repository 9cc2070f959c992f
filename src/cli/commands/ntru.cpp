// `gpucrypt ntru`.
#include <algorithm>
#include <cctype>
#include <cstdint>
#include <limits>
#include <string>

#include "cli/commands/command.hpp"
#include "cli/io/line_job.hpp"
#include "cli/io/new_files.hpp"
#include "gpucrypt/ntru.hpp"

namespace gpucrypt::cli {
namespace {

struct NtruArguments {
  EngineOptions engine;
  std::string params;
  std::string key;
  std::string input;
  Encodings encodings;
  std::uint64_t count = 1;
  bool force = false;
};

ntru::Params params_of(const NtruArguments& arguments) {
  std::string name = arguments.params;
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return ntru::params_named(name);
}

void ntru_keygen(const NtruArguments& arguments) {
  const ntru::Params params = params_of(arguments);
  const KeyPairFiles files(arguments.key, arguments.force);
  const auto key = ntru::PrivateKey::generate(params);
  const ntru::PublicKey public_key = key.public_key();
  files.write(key.encoded(), public_key.encoded());
}

void ntru_encaps(const NtruArguments& arguments) {
  constexpr std::uint64_t kBatchItems = 16384;  // at most 20 MB of ciphertexts
  constexpr std::size_t kWriteBytes = std::size_t{1} << 18;
  const auto key = ntru::PublicKey::load(params_of(arguments), arguments.key);
  const Engine engine(arguments.engine);
  ntru::Encapsulations made;
  SecretText text;
  Progress progress;
  std::uint64_t done = 0;
  do {  // also for a count of 0, so that a back end which cannot run says so
    ntru::encapsulate(engine, key, std::min(kBatchItems, arguments.count - done), made);
    progress.hide();
    for (std::size_t i = 0; i < made.secrets.size(); ++i) {
      print_bytes(text, made.ciphertexts[i], arguments.encodings.both);
      text += ' ';
      print_bytes(text, made.secrets[i], arguments.encodings.both);
      text += '\n';
      if (text.size() < kWriteBytes && i + 1 < made.secrets.size()) continue;
      write_output(text);
      text.clear();
    }
    done += made.secrets.size();
    if (done < arguments.count) progress.show(done, static_cast<double>(done) / static_cast<double>(arguments.count));
  } while (done < arguments.count);
}

LineJob ntru_decaps_job(const NtruArguments& arguments) {
  return {
      .format = {{arguments.encodings.column({"ciphertext", "ciphertexts", "ct", "c"})}},
      .compute = [key = ntru::PrivateKey::load(params_of(arguments), arguments.key), engine = Engine(arguments.engine)](
                     std::span<const Batch> columns,
                     Results& results) { ntru::decapsulate(engine, key, columns[0], results); },
      .print = arguments.encodings.printer()};
}

NtruArguments ntru_arguments;

CLI::App& add_ntru_command(CLI::App& ntru, const std::string& name, const std::string& summary,
                           const std::string& key_flag, const std::string& key_help) {
  CLI::App& command = *ntru.add_subcommand(name, summary);
  command.add_option("--params", ntru_arguments.params, "The parameter set")
      ->required()
      ->type_name(choices({"ntruhps2048509", "ntruhps2048677", "ntruhps4096821", "ntruhrss701"}));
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

  CLI::App& encaps =
      add_ntru_command(ntru, "encaps", "Print lines of a new ciphertext and its secret", "--key", "A public key");
  add_number(
      encaps, "--count", 0, std::numeric_limits<std::int64_t>::max(),
      [](std::uint64_t count) { ntru_arguments.count = count; }, "How many (default: 1)");
  add_encoding(encaps, ntru_arguments.encodings);
  add_engine_options(encaps, ntru_arguments.engine);
  set_action(encaps, [] {
    ntru_encaps(ntru_arguments);
    return ExitStatus::ok;
  });

  CLI::App& decaps =
      add_ntru_command(ntru, "decaps", "Print the secret of the ciphertext on each line", "--key", "A private key");
  add_encoding(decaps, ntru_arguments.encodings);
  add_output_encoding(decaps, ntru_arguments.encodings);
  add_engine_options(decaps, ntru_arguments.engine);
  add_input_file(decaps, ntru_arguments.input);
  set_action(decaps, [] { return run_lines(ntru_decaps_job(ntru_arguments), ntru_arguments.input); });
}

const Command kNtruCommand("ntru", "Make NTRU keys; encapsulate and decapsulate", define_ntru);

}  // namespace
}  // namespace gpucrypt::cli
