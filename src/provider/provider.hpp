// What one loading of the module owns, and what all share.
#pragma once

#include <openssl/evp.h>

#include <array>
#include <optional>

#include "gpucrypt/rsa_schemes.hpp"
#include "provider/forwarding.hpp"
#include "provider/libcrypto.hpp"
#include "provider/service.hpp"
#include "provider/settings.hpp"

namespace gpucrypt::provider {

/// Room for a digest's name, as a parameter gives it.
using DigestName = std::array<char, 64>;

/// The process's private context, with OpenSSL's own providers alone, so that nothing fetched from it leads back to us.
[[nodiscard]] OSSL_LIB_CTX* private_library();
/// The library's hash for any of OpenSSL's names of it, if it has that hash.
[[nodiscard]] std::optional<rsa::Hash> library_hash(const char* name);
/// Makes a digest such as MD4 known to the private context, if the program has loaded the legacy provider.
void admit_digest(const char* name);

class Provider {
 public:
  explicit Provider(const Settings& settings);
  Provider(const Provider&) = delete;
  Provider& operator=(const Provider&) = delete;
  ~Provider() = default;

  [[nodiscard]] const Algorithm& algorithm(Kind kind) const { return algorithms_[static_cast<std::size_t>(kind)]; }
  [[nodiscard]] const OSSL_ALGORITHM* offers(int operation) const;
  [[nodiscard]] Service& service() { return service_; }

 private:
  std::array<Algorithm, 4> algorithms_;
  // Each ends with an empty entry.
  std::array<OSSL_ALGORITHM, 3> key_managers_{};
  std::array<OSSL_ALGORITHM, 2> signatures_{};
  std::array<OSSL_ALGORITHM, 2> ciphers_{};
  Service service_;
};

void offer_signature(Algorithm& algorithm);
void offer_cipher(Algorithm& algorithm);

}  // namespace gpucrypt::provider
