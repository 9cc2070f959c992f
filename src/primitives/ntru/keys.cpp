#include <memory>
#include <string>
#include <utility>

#include "base/key_file.hpp"
#include "base/random.hpp"
#include "base/secret.hpp"
#include "gpucrypt/error.hpp"
#include "gpucrypt/ntru.hpp"
#include "primitives/ntru/cpu_path.hpp"
#include "primitives/ntru/params.hpp"
#include "primitives/ntru/plain_kem.hpp"

namespace gpucrypt::ntru {

// Every back end reads a key in its encoding: unpacking it in the lanes costs less than fetching a prepared form.
struct detail::PublicKeyState {
  Params params;
  Bytes bytes;
};

struct detail::PrivateKeyState {
  PublicKey public_key;
  SecretBytes bytes;
};

namespace {

ring::Multiply fastest_multiply() { return {ntru_kernels(simd_level()).multiply}; }

void require_key_length(Params params, Encoding encoding, ByteView encoded) {
  const ParamsInfo lengths = info(params);
  if (encoded.size() == (encoding == Encoding::private_key ? lengths.private_key : lengths.public_key)) return;
  throw Error(ErrorCode::bad_key, wrong_length(params, encoding, encoded.size()));
}

// With a damaged key, every ciphertext would be rejected implicitly, and so silently.
std::shared_ptr<const detail::PrivateKeyState> checked_key(Params params, ByteView private_key, ByteView public_key) {
  if (!plain_kem::is_consistent(kem_set(params), private_key, public_key, fastest_multiply())) {
    throw Error(ErrorCode::bad_key, "this is no " + std::string(info(params).name) +
                                        " private key, or a damaged one: its polynomials do not agree");
  }
  return std::make_shared<detail::PrivateKeyState>(
      detail::PrivateKeyState{PublicKey(params, public_key), SecretBytes(private_key.begin(), private_key.end())});
}

// Hex, Base64 or PEM. Only the verdict is made public.
bool is_ascii(ByteView bytes) {
  std::uint8_t all = 0;
  for (const std::uint8_t byte : bytes) all |= byte;
  return !bytes.empty() && declassify(all >> 7) == 0;
}

template <class Key>
Key load_key(Params params, const std::filesystem::path& path) {
  constexpr std::size_t kMostBytes = 4096;
  SecretBytes bytes;
  try {
    SecretBytes contents = read_key_file(path, kMostBytes);
    if (contents.size() > kMostBytes) throw Error(ErrorCode::bad_key, "the file is far longer than any NTRU key");
    bytes = std::move(contents);
    return {params, bytes};
  } catch (const Error& error) {
    const char* hint = is_ascii(bytes) ? "; the file looks like text, but an NTRU key is raw bytes" : "";
    throw Error(error.code(), path.string() + ": " + error.what() + hint);
  }
}

}  // namespace

PublicKey::PublicKey(Params params, ByteArgument encoded) {
  require_key_length(params, Encoding::public_key, encoded);
  state_ =
      std::make_shared<detail::PublicKeyState>(detail::PublicKeyState{params, Bytes(encoded.begin(), encoded.end())});
}

PublicKey PublicKey::load(Params params, const std::filesystem::path& path) {
  return load_key<PublicKey>(params, path);
}
Params PublicKey::params() const noexcept { return state_->params; }
ByteView PublicKey::encoded() const& noexcept { return state_->bytes; }

PrivateKey::PrivateKey(Params params, ByteArgument encoded) {
  require_key_length(params, Encoding::private_key, encoded);
  const StackWiper stack;
  state_ = checked_key(params, encoded, plain_kem::public_key_of(kem_set(params), encoded, fastest_multiply()));
}

PrivateKey::PrivateKey(std::shared_ptr<const detail::PrivateKeyState> state) : state_(std::move(state)) {}

PrivateKey PrivateKey::load(Params params, const std::filesystem::path& path) {
  return load_key<PrivateKey>(params, path);
}
Params PrivateKey::params() const noexcept { return state_->public_key.params(); }
PublicKey PrivateKey::public_key() const { return state_->public_key; }
ByteView PrivateKey::encoded() const& noexcept { return state_->bytes; }

PrivateKey PrivateKey::generate(Params params) {
  SecretBytes randomness(info(params).key_randomness);
  draw_secret_bytes(randomness);
  return generate_from(params, randomness);
}

PrivateKey PrivateKey::generate_from(Params params, ByteArgument randomness) {
  const ParamsInfo lengths = info(params);
  if (randomness.size() != lengths.key_randomness) {
    throw Error(ErrorCode::invalid_argument, "an " + std::string(lengths.name) + " key takes " +
                                                 std::to_string(lengths.key_randomness) + " random bytes, not " +
                                                 std::to_string(randomness.size()));
  }
  const StackWiper stack;
  const plain_kem::KeyPair pair = plain_kem::generate(kem_set(params), randomness, fastest_multiply());
  return PrivateKey(checked_key(params, pair.private_key, pair.public_key));
}

}  // namespace gpucrypt::ntru
