// Any bytes give a key or an Error, and leave libcrypto's error queue empty.
#include <openssl/err.h>

#include <algorithm>
#include <string_view>

#include "fuzz.hpp"
#include "gpucrypt/error.hpp"
#include "gpucrypt/rsa_keys.hpp"

using namespace gpucrypt;
using fuzz::require;

namespace {

template <class Key>
std::optional<Key> parse(ByteView contents, const rsa::LoadOptions& options) {
  try {
    return Key::parse(contents, options);
  } catch (const Error& error) {
    const std::string_view message = error.what();
    require(std::ranges::all_of(message, [](char c) { return c >= ' ' && c <= '~'; }), "a message is printable");
    return std::nullopt;
  }
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const ByteView contents(data, size);
  // PKCS#8 lets the file choose how long a password takes to try, so only the older encryption gets one.
  rsa::LoadOptions options;
  if (std::string_view(reinterpret_cast<const char*>(data), size).find("DEK-Info") != std::string_view::npos) {
    options.password = "word";
  }
  if (const auto key = parse<rsa::PublicKey>(contents, options)) {
    const rsa::PublicKey again = rsa::PublicKey::parse(key->pem());
    require(again.pem() == key->pem() && std::ranges::equal(again.numbers().n, key->numbers().n),
            "a public key reads back as it was written");
  }
  parse<rsa::PrivateKey>(contents, options);
  require(ERR_peek_error() == 0, "the error queue is empty");
  return 0;
}
