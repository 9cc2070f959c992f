// `gpucrypt ntru`.
#include <cctype>
#include <string>

#include "cli/commands/kem.hpp"
#include "cli/io/new_files.hpp"
#include "gpucrypt/ntru.hpp"

namespace gpucrypt::cli {
namespace {

struct Ntru {
  static constexpr const char* kKeyFiles = "Writes KEY (mode 0600) and KEY.pub, raw";

  static void add_params(CLI::App& command, std::string& params) {
    command.add_option("--params", params, "The parameter set")
        ->required()
        ->type_name(choices({"ntruhps2048509", "ntruhps2048677", "ntruhps4096821", "ntruhrss701"}));
  }

  static ntru::Params params_of(const KemArguments& arguments) {
    std::string name = arguments.params;
    for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return ntru::params_named(name);
  }

  static void keygen(const KemArguments& arguments) {
    const ntru::Params params = params_of(arguments);
    const KeyPairFiles files(arguments.key, arguments.force);
    const auto key = ntru::PrivateKey::generate(params);
    const ntru::PublicKey public_half = key.public_key();
    files.write(key.encoded(), public_half.encoded());
  }

  static ntru::PublicKey public_key(const KemArguments& arguments) {
    return ntru::PublicKey::load(params_of(arguments), arguments.key);
  }
  static ntru::PrivateKey private_key(const KemArguments& arguments) {
    return ntru::PrivateKey::load(params_of(arguments), arguments.key);
  }
};

const Command kNtruCommand("ntru", "Make NTRU keys; encapsulate and decapsulate", define_kem<Ntru>);

}  // namespace
}  // namespace gpucrypt::cli
