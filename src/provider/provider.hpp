// What one loading of the module owns, and what all share.
#pragma once

#include <openssl/evp.h>

#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <vector>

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

/// The context of a default provider, and what keeps that loaded.
struct InnerProvider {
  void* context = nullptr;
  Owned<EVP_KEYMGMT, EVP_KEYMGMT_free> holder{};
};

class Provider {
 public:
  /// `library` is the program's context, which loads us.
  Provider(OSSL_LIB_CTX* library, const Settings& settings);
  Provider(const Provider&) = delete;
  Provider& operator=(const Provider&) = delete;
  ~Provider() = default;

  [[nodiscard]] const Algorithm& algorithm(Kind kind) const;
  [[nodiscard]] const Algorithm& encoder(std::size_t place) const { return encoders_[place]; }
  [[nodiscard]] const OSSL_ALGORITHM* offers(int operation) const;
  [[nodiscard]] Service& service() { return service_; }

  /// The default provider as the program has loaded it, or else the private one. What the program's makes uses the
  /// program's random generator, digests and ciphers.
  [[nodiscard]] InnerProvider programs_default() const;
  /// Makes a digest such as MD4 known to the private context, if the program has loaded the legacy provider.
  void admit_digest(const char* name) const;

 private:
  OSSL_LIB_CTX* library_;
  std::vector<Algorithm> key_managers_;  // RSA, then RSA-PSS
  std::vector<Algorithm> signatures_;
  std::vector<Algorithm> ciphers_;
  std::vector<Algorithm> encoders_;
  std::map<int, std::vector<OSSL_ALGORITHM>> offers_;  // by operation; each ends with an empty entry
  Service service_;
};

void offer_signature(Algorithm& algorithm);
void offer_cipher(Algorithm& algorithm);
void offer_encoder(Algorithm& algorithm, std::size_t place);

}  // namespace gpucrypt::provider
