#include "primitives/rsa/key_jwk.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

#include "gpucrypt/error.hpp"
#include "primitives/rsa/key_base64url.hpp"

#ifndef GPUCRYPT_WITHOUT_JSON
#include <nlohmann/json.hpp>
#endif

namespace gpucrypt::rsa {
namespace {

// The parser copies each token to a plain std::vector of the input's character type. This type wipes that copy.
struct WipedChar {
  WipedChar(char c) : value(c) {}
  WipedChar(const WipedChar&) = default;
  WipedChar& operator=(const WipedChar&) = default;
  ~WipedChar() { wipe(&value, 1); }
  operator char() const { return value; }

  char value;
};

}  // namespace
}  // namespace gpucrypt::rsa

template <>
struct std::char_traits<gpucrypt::rsa::WipedChar> : std::char_traits<char> {};

namespace gpucrypt::rsa {
namespace {

// Nothing unless the text begins like a JSON object. As for PEM, dropping zeros and high bytes turns UTF-16 into ASCII.
std::vector<WipedChar> json_object_text(ByteView contents) {
  const bool is_utf16 = !contents.empty() && contents.front() >= 0xfe;
  std::vector<WipedChar> text;
  for (const std::uint8_t c : contents) {
    const bool is_ascii = c != 0 && c < 0x80;
    if (text.empty() && is_ascii && c > ' ' && c != '{') break;
    if (text.empty() ? c == '{' : is_ascii || !is_utf16) text.emplace_back(static_cast<char>(c));
  }
  return text;
}

#ifndef GPUCRYPT_WITHOUT_JSON

using SecretString = std::basic_string<char, std::char_traits<char>, WipingAllocator<char>>;
using SecretJson = nlohmann::basic_json<std::map, std::vector, SecretString, bool, std::int64_t, std::uint64_t, double,
                                        WipingAllocator>;
using Jwks = std::vector<const SecretJson*>;

// Null if there is none. Some programs write null for a member that they do not have.
const SecretJson* member_of(const SecretJson& object, const char* name) {
  const auto found = object.find(name);
  return found == object.end() || found->is_null() ? nullptr : &*found;
}

std::optional<std::string_view> text_of(const SecretJson& object, const char* name) {
  const SecretJson* member = member_of(object, name);
  if (member == nullptr || !member->is_string()) return std::nullopt;
  return member->get_ref<const SecretString&>();
}

// For a message: short, and in printable ASCII.
std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  const SecretJson string = SecretString(text.substr(0, kLongest));
  const SecretString quoted = string.dump(-1, ' ', true, SecretJson::error_handler_t::replace);
  return std::string(std::string_view(quoted)) + (text.size() > kLongest ? "..." : "");
}

std::string list_of(const Jwks& keys, const char* name) {
  constexpr std::size_t kMost = 20;
  std::string list;
  for (std::size_t i = 0; i < std::min(keys.size(), kMost); ++i) {
    const std::optional<std::string_view> text = text_of(*keys[i], name);
    list += (i == 0 ? "" : ", ") + (text ? in_quotes(*text) : "(none)");
  }
  return keys.size() > kMost ? list + ", ..." : list;
}

template <class Matches>
Jwks those_that(Jwks keys, const Matches& match) {
  std::erase_if(keys, [&](const SecretJson* key) { return !match(*key); });
  return keys;
}

const SecretJson& chosen_jwk(const Jwks& all, Half wanted, const std::optional<std::string>& kid) {
  if (all.empty()) throw Error(ErrorCode::unsuitable_key, "the JWK set is empty");
  const Jwks named = those_that(all, [&](const SecretJson& key) { return !kid || text_of(key, "kid") == *kid; });
  if (kid && named.empty()) {
    throw Error(ErrorCode::unsuitable_key, "no JWK has the kid " + in_quotes(*kid) + ", only " + list_of(all, "kid"));
  }
  // Keys of different types may have one kid (RFC 7517, section 4.5).
  const Jwks rsa = those_that(named, [](const SecretJson& key) { return text_of(key, "kty") == "RSA"; });
  if (rsa.empty())
    throw Error(ErrorCode::unsuitable_key, "the JWK's kty is " + list_of(named, "kty") + ", not \"RSA\"");
  const Jwks private_keys = those_that(rsa, [](const SecretJson& key) { return member_of(key, "d") != nullptr; });
  const Jwks& fit = wanted == Half::private_half ? private_keys : rsa;
  if (fit.size() <= 1) return fit.empty() ? *rsa.front() : *fit.front();
  const std::string several = "the JWK set has " + std::to_string(fit.size()) + " RSA keys";
  throw Error(ErrorCode::unsuitable_key,
              several + (kid ? " with the kid " + in_quotes(*kid) : "; choose one by its kid: " + list_of(fit, "kid")));
}

// Empty if there is none.
SecretBytes number_of(const SecretJson& jwk, const char* name) {
  if (member_of(jwk, name) == nullptr) return {};
  const std::optional<std::string_view> text = text_of(jwk, name);
  std::optional<SecretBytes> number = text ? decode_base64url(*text) : std::nullopt;
  if (!number) throw Error(ErrorCode::bad_key, "the JWK's " + std::string(name) + " is not a string of base64url");
  return std::move(*number);
}

DecodedKey key_of(const SecretJson& jwk, Half wanted) {
  std::vector<SecretBytes> kept;
  const auto number = [&](const SecretJson& object, const char* name) -> ByteView {
    return kept.emplace_back(number_of(object, name));
  };
  PrivateNumbers numbers{.n = number(jwk, "n"), .e = number(jwk, "e")};
  if (numbers.n.empty() || numbers.e.empty()) throw Error(ErrorCode::bad_key, "the JWK lacks n or e");
  if (wanted == Half::public_half || member_of(jwk, "d") == nullptr) {
    return {.public_half = detail::make_public_state({.n = numbers.n, .e = numbers.e})};
  }
  numbers.d = number(jwk, "d");
  numbers.p = number(jwk, "p");
  numbers.q = number(jwk, "q");
  numbers.qi = number(jwk, "qi");
  if (const SecretJson* others = member_of(jwk, "oth")) {
    for (const SecretJson& other : *others) numbers.other_primes.push_back(number(other, "r"));
  }
  const auto secrets = detail::make_private_state(numbers);
  return {.public_half = secrets->public_half, .secrets = secrets};
}

std::optional<DecodedKey> decode_json(const std::vector<WipedChar>& text, Half wanted,
                                      const std::optional<std::string>& kid) {
  const SecretJson root = SecretJson::parse(text.begin(), text.end(), nullptr, false);
  if (root.is_discarded()) {
    throw Error(ErrorCode::bad_key, std::string("this begins with {, but is cut off or not JSON; ") + kFormsRead);
  }
  if (member_of(root, "kty") != nullptr) return key_of(chosen_jwk({&root}, wanted, kid), wanted);
  const SecretJson* set = member_of(root, "keys");
  if (set == nullptr || !set->is_array()) return std::nullopt;
  Jwks all;
  for (const SecretJson& key : *set) all.push_back(&key);
  return key_of(chosen_jwk(all, wanted, kid), wanted);
}

#else

std::optional<DecodedKey> decode_json(const std::vector<WipedChar>& /*text*/, Half /*wanted*/,
                                      const std::optional<std::string>& /*kid*/) {
  throw Error(ErrorCode::unsuitable_key, "this library was built without nlohmann/json, and so cannot read a JWK");
}

#endif

}  // namespace

std::optional<DecodedKey> decode_jwk(ByteView text, Half wanted, const std::optional<std::string>& kid) {
  const std::vector<WipedChar> object = json_object_text(text);
  return object.empty() ? std::nullopt : decode_json(object, wanted, kid);
}

}  // namespace gpucrypt::rsa
