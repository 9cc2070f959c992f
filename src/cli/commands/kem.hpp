// What `gpucrypt ntru` and `gpucrypt mlkem` have in common: the commands keygen, encaps and decaps.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

#include "cli/commands/command.hpp"
#include "cli/io/line_job.hpp"

namespace gpucrypt::cli {

struct KemArguments {
  EngineOptions engine;
  std::string params;
  std::string key;
  std::string input;
  Encodings encodings;
  std::uint64_t count = 1;
  bool force = false;
};

/// `encapsulate` and `decapsulate` are those of the key's namespace.
template <class PublicKey>
void print_encapsulations(const PublicKey& key, const KemArguments& arguments) {
  constexpr std::uint64_t kBatchItems = 16384;  // at most 26 MB of ciphertexts
  constexpr std::size_t kWriteBytes = std::size_t{1} << 18;
  const Engine engine(arguments.engine);
  decltype(encapsulate(engine, key, 0)) made;
  SecretText text;
  Progress progress;
  std::uint64_t done = 0;
  do {  // also for a count of 0, so that a back end which cannot run says so
    encapsulate(engine, key, std::min(kBatchItems, arguments.count - done), made);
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

template <class PrivateKey>
LineJob decapsulation_job(const PrivateKey& key, const KemArguments& arguments) {
  return {.format = {{arguments.encodings.column({"ciphertext", "ciphertexts", "ct", "c"})}},
          .compute = [key, engine = Engine(arguments.engine)](
                         std::span<const Batch> columns,
                         Results& results) { decapsulate(engine, key, columns[0], results); },
          .print = arguments.encodings.printer()};
}

/// A Kem has:
///
///   kKeyFiles                     the help of --out
///   add_params(command, text)     adds --params
///   keygen(arguments)
///   public_key(arguments), private_key(arguments)
template <class Kem>
void define_kem(CLI::App& parent) {
  static KemArguments arguments;
  const auto add_command = [&](const char* name, const char* summary, const char* key_flag, const char* key_help) {
    CLI::App* command = parent.add_subcommand(name, summary);
    Kem::add_params(*command, arguments.params);
    command->add_option(key_flag, arguments.key, key_help)->required()->type_name("KEY");
    return command;
  };
  parent.require_subcommand(1);

  CLI::App& keygen = *add_command("keygen", "Make a key", "--out", Kem::kKeyFiles);
  keygen.add_flag("--force", arguments.force, "Replace files that exist");
  set_action(keygen, [] {
    Kem::keygen(arguments);
    return ExitStatus::ok;
  });

  CLI::App& encaps = *add_command("encaps", "Print lines of a new ciphertext and its secret", "--key", "A public key");
  add_number(
      encaps, "--count", 0, std::numeric_limits<std::int64_t>::max(),
      [](std::uint64_t count) { arguments.count = count; }, "How many (default: 1)");
  add_encoding(encaps, arguments.encodings);
  add_engine_options(encaps, arguments.engine);
  set_action(encaps, [] {
    print_encapsulations(Kem::public_key(arguments), arguments);
    return ExitStatus::ok;
  });

  CLI::App& decaps =
      *add_command("decaps", "Print the secret of the ciphertext on each line", "--key", "A private key");
  add_encoding(decaps, arguments.encodings);
  add_output_encoding(decaps, arguments.encodings);
  add_engine_options(decaps, arguments.engine);
  add_input_file(decaps, arguments.input);
  set_action(decaps,
             [] { return run_lines(decapsulation_job(Kem::private_key(arguments), arguments), arguments.input); });
}

}  // namespace gpucrypt::cli
