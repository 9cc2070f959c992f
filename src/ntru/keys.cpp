#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <string>
#include <system_error>

#include "backend/cpu/ntru_path.hpp"
#include "backend/ntru_randomness.hpp"
#include "backend/reference/ntru_kem.hpp"
#include "base/memo.hpp"
#include "gpucrypt/error.hpp"
#include "gpucrypt/ntru.hpp"
#include "ntru/params.hpp"

namespace gpucrypt::ntru {

// Every back end reads a key in its encoding: unpacking it in the lanes costs less than fetching a prepared form.
struct detail::KeyState {
  KeyState(Params set, Encoding encoding, ByteView encoded) : params(set) {
    const ParamsInfo lengths = info(params);
    if (encoded.size() != (encoding == Encoding::private_key ? lengths.private_key : lengths.public_key)) {
      throw Error(ErrorCode::bad_key, wrong_length(params, encoding, encoded.size()));
    }
    bytes.assign(encoded.begin(), encoded.end());
  }

  Params params;
  SecretBytes bytes;
  Memo memo;  // a private key's public half
};

namespace {

ring::Multiply fastest_multiply() { return {ntru_kernels(simd_level()).multiply}; }

// Without stdio, whose buffer would not be wiped. The file may be a pipe, or endless.
SecretBytes read_key_file(const std::filesystem::path& path) {
  constexpr std::size_t kMostBytes = 4096;
  SecretBytes bytes(kMostBytes + 1);
  std::size_t size = 0;
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) throw Error(ErrorCode::io, std::generic_category().message(errno));
  ssize_t got = 0;
  while ((got = TEMP_FAILURE_RETRY(read(file, bytes.data() + size, bytes.size() - size))) > 0) size += got;
  const int error = errno;
  close(file);
  if (got < 0) throw Error(ErrorCode::io, std::generic_category().message(error));
  if (size > kMostBytes) throw Error(ErrorCode::bad_key, "the file is far longer than any NTRU key");
  bytes.resize(size);
  return bytes;
}

template <class Key>
Key load_key(Params params, const std::filesystem::path& path) {
  try {
    return {params, read_key_file(path)};
  } catch (const Error& error) {
    throw Error(error.code(), path.string() + ": " + error.what());
  }
}

}  // namespace

PublicKey::PublicKey(Params params, ByteView encoded)
    : state_(std::make_shared<detail::KeyState>(params, Encoding::public_key, encoded)) {}

PublicKey PublicKey::load(Params params, const std::filesystem::path& path) {
  return load_key<PublicKey>(params, path);
}
Params PublicKey::params() const noexcept { return state_->params; }
ByteView PublicKey::bytes() const noexcept { return state_->bytes; }

PrivateKey::PrivateKey(Params params, ByteView encoded)
    : state_(std::make_shared<detail::KeyState>(params, Encoding::private_key, encoded)) {
  const StackWiper stack;
  if (!plain_kem::is_consistent(kem_set(params), bytes(), fastest_multiply())) {
    throw Error(ErrorCode::bad_key, "this is no " + std::string(info(params).name) +
                                        " private key, or a damaged one: f and its inverse do not agree");
  }
}

PrivateKey PrivateKey::load(Params params, const std::filesystem::path& path) {
  return load_key<PrivateKey>(params, path);
}
Params PrivateKey::params() const noexcept { return state_->params; }
ByteView PrivateKey::bytes() const noexcept { return state_->bytes; }

PrivateKey PrivateKey::generate(Params params) {
  SecretBytes randomness(info(params).key_randomness);
  draw_secret_bytes(randomness);
  return generate_from(params, randomness);
}

PrivateKey PrivateKey::generate_from(Params params, ByteView randomness) {
  const ParamsInfo lengths = info(params);
  if (randomness.size() != lengths.key_randomness) {
    throw Error(ErrorCode::invalid_argument, "an " + std::string(lengths.name) + " key takes " +
                                                 std::to_string(lengths.key_randomness) + " random bytes, not " +
                                                 std::to_string(randomness.size()));
  }
  const StackWiper stack;
  const plain_kem::KeyPair pair = plain_kem::generate(kem_set(params), randomness, fastest_multiply());
  const PrivateKey key(params, pair.private_key);
  key.state_->memo.get<PublicKey>(0, [&] { return PublicKey(params, pair.public_key); });
  return key;
}

PublicKey PrivateKey::public_key() const {
  return state_->memo.get<PublicKey>(0, [&] {
    const StackWiper stack;
    return PublicKey(params(), plain_kem::public_key_of(kem_set(params()), bytes(), fastest_multiply()));
  });
}

}  // namespace gpucrypt::ntru
