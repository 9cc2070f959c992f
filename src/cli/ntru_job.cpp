#include "cli/ntru_job.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>

#include "cli/key_pair_files.hpp"
#include "cli/output.hpp"
#include "gpucrypt/ntru.hpp"

namespace gpucrypt::cli {
namespace {

ntru::Params params_of(const NtruArguments& arguments) {
  std::string name = arguments.params;
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return ntru::params_named(name);
}

}  // namespace

void ntru_keygen(const NtruArguments& arguments) {
  const ntru::Params params = params_of(arguments);
  const KeyPairFiles files(arguments.key, arguments.force);
  const auto key = ntru::PrivateKey::generate(params);
  files.write(key.encoded(), key.public_key().encoded());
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
      print_bytes(text, made.ciphertexts[i]);
      text += ' ';
      print_bytes(text, made.secrets[i]);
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
  return {.columns = {{{"ciphertext", "ciphertexts", "ct", "c"}}},
          .compute = [key = ntru::PrivateKey::load(params_of(arguments), arguments.key),
                      engine = Engine(arguments.engine)](std::span<const Batch> columns, Results& results) {
            ntru::decapsulate(engine, key, columns[0], results);
          }};
}

}  // namespace gpucrypt::cli
