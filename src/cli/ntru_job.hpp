// The work of the `gpucrypt ntru` commands.
#pragma once

#include <cstdint>
#include <string>

#include "cli/line_job.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt::cli {

struct NtruArguments {
  EngineOptions engine;
  std::string params;
  std::string key;
  std::string input;
  std::uint64_t count = 1;
  bool force = false;
};

void ntru_keygen(const NtruArguments& arguments);
/// Prints lines of "ciphertext secret".
void ntru_encaps(const NtruArguments& arguments);
LineJob ntru_decaps_job(const NtruArguments& arguments);

}  // namespace gpucrypt::cli
