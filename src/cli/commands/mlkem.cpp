// `gpucrypt mlkem`.
#include <string>

#include "cli/commands/kem.hpp"
#include "cli/io/new_files.hpp"
#include "gpucrypt/mlkem.hpp"

namespace gpucrypt::cli {
namespace {

struct MlKem {
  static constexpr const char* kKeyFiles = "Writes KEY (mode 0600) and KEY.pub, as PEM";

  static void add_params(CLI::App& command, std::string& params) {
    const char* help = command.get_name() == "keygen" ? "The parameter set (default: ML-KEM-768)"
                                                      : "The set that the key must have. Only a raw seed needs it";
    command.add_option("--params", params, help)->type_name(choices({"ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"}));
  }

  static mlkem::LoadOptions options_of(const KemArguments& arguments) {
    if (arguments.params.empty()) return {};
    return {.params = mlkem::params_named(arguments.params)};
  }

  static void keygen(const KemArguments& arguments) {
    const mlkem::Params params = options_of(arguments).params.value_or(mlkem::Params::mlkem768);
    const KeyPairFiles files(arguments.key, arguments.force);
    const auto key = mlkem::PrivateKey::generate(params);
    const SecretBytes private_pem = key.pem();
    const std::string public_pem = key.public_key().pem();
    files.write(private_pem, public_pem);
  }

  static mlkem::PublicKey public_key(const KemArguments& arguments) {
    return mlkem::PublicKey::load(arguments.key, options_of(arguments));
  }
  static mlkem::PrivateKey private_key(const KemArguments& arguments) {
    return mlkem::PrivateKey::load(arguments.key, options_of(arguments));
  }
};

const Command kMlKemCommand("mlkem", "Make ML-KEM keys; encapsulate and decapsulate", define_kem<MlKem>);

}  // namespace
}  // namespace gpucrypt::cli
