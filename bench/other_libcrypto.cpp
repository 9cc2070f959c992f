#include "other_libcrypto.hpp"

#include <dlfcn.h>
#include <openssl/pem.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <stdexcept>

#include "gpucrypt/gmp.hpp"
#include "speed/power_peers.hpp"
#include "speed/rsa_peers.hpp"

namespace gpucrypt::bench {
namespace {

// RTLD_DEEPBIND keeps its calls to itself from reaching the program's own libcrypto.
void* other_library() {
  static void* const library = []() -> void* {
    const char* path = secure_getenv("GPUCRYPT_BENCH_LIBCRYPTO");
    if (path == nullptr) return nullptr;
    void* handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
    if (handle == nullptr) throw std::runtime_error(std::string("GPUCRYPT_BENCH_LIBCRYPTO: ") + dlerror());
    return handle;
  }();
  return library;
}

template <auto Ours>
decltype(Ours) other_function(const char* name) {
  static void* const function = dlsym(other_library(), name);
  if (function == nullptr) throw std::runtime_error(std::string("GPUCRYPT_BENCH_LIBCRYPTO has no ") + name);
  return reinterpret_cast<decltype(Ours)>(function);
}
#define OTHER(function) other_function<&(function)>(#function)

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

void require_of_other(bool succeeded) {
  if (!succeeded) throw std::runtime_error("the second OpenSSL failed, or is wrong");
}

// PKCS#1 v1.5 with SHA-256.
class OtherRsa {
 public:
  OtherRsa(std::size_t bits, bool signs) : signs_(signs), signature_(bits / 8) {
    const ByteView pem = speed::rsa_trial_pem(bits);
    const Owned<BIO> text(OTHER(BIO_new_mem_buf)(pem.data(), static_cast<int>(pem.size())), OTHER(BIO_free_all));
    const Owned<EVP_PKEY> key(OTHER(PEM_read_bio_PrivateKey)(text.get(), nullptr, nullptr, nullptr),
                              OTHER(EVP_PKEY_free));
    context_.reset(OTHER(EVP_PKEY_CTX_new)(key.get(), nullptr));
    require_of_other((signs ? OTHER(EVP_PKEY_sign_init) : OTHER(EVP_PKEY_verify_init))(context_.get()) > 0 &&
                     OTHER(EVP_PKEY_CTX_set_signature_md)(context_.get(), hash_.get()) > 0);

    const Bytes expected =
        speed::OpensslSignatures(speed::openssl_private_key(pem), rsa::Pkcs1Signature{}).sign(message_);
    if (!signs) signature_ = expected;
    (*this)();
    require_of_other(signature_ == expected);
  }

  void operator()() {
    std::array<std::uint8_t, 32> digest{};
    OTHER(EVP_Digest)(message_.data(), message_.size(), digest.data(), nullptr, hash_.get(), nullptr);
    std::size_t length = signature_.size();
    EVP_PKEY_CTX* const context = context_.get();
    require_of_other(
        (signs_ ? OTHER(EVP_PKEY_sign)(context, signature_.data(), &length, digest.data(), digest.size())
                : OTHER(EVP_PKEY_verify)(context, signature_.data(), length, digest.data(), digest.size())) == 1);
  }

 private:
  bool signs_;
  Bytes message_ = Bytes(32);
  Bytes signature_;
  Owned<EVP_MD> hash_{OTHER(EVP_MD_fetch)(nullptr, "SHA256", nullptr), OTHER(EVP_MD_free)};
  Owned<EVP_PKEY_CTX> context_{nullptr, OTHER(EVP_PKEY_CTX_free)};
};

class OtherPower {
 public:
  explicit OtherPower(std::size_t bits) : inputs_(1, bits), result_(bits / 8) {
    require_of_other(OTHER(BN_MONT_CTX_set)(constants_.get(), modulus_.get(), scratch_.get()) == 1);
    (*this)();
    require_of_other(to_mpz(result_) == speed::gmp_power(inputs_, 0));
  }

  void operator()() {
    const Owned<BIGNUM> power(OTHER(BN_new)(), OTHER(BN_free));
    OTHER(BN_mod_exp_mont_consttime)
    (power.get(), number(inputs_.bases()[0]).get(), number(inputs_.exponents()[0]).get(), modulus_.get(),
     scratch_.get(), constants_.get());
    OTHER(BN_bn2binpad)(power.get(), result_.data(), static_cast<int>(result_.size()));
  }

 private:
  static Owned<BIGNUM> number(ByteView bytes) {
    return {OTHER(BN_bin2bn)(bytes.data(), static_cast<int>(bytes.size()), nullptr), OTHER(BN_free)};
  }

  speed::PowerInputs inputs_;
  Bytes result_;
  Owned<BIGNUM> modulus_ = number(inputs_.modulus());
  Owned<BN_CTX> scratch_{OTHER(BN_CTX_new)(), OTHER(BN_CTX_free)};
  Owned<BN_MONT_CTX> constants_{OTHER(BN_MONT_CTX_new)(), OTHER(BN_MONT_CTX_free)};
};

template <class Call, class... Arguments>
std::optional<speed::Peer> other_peer(Arguments... arguments) {
  if (other_library() == nullptr) return {};
  return speed::Peer{"other_OpenSSL", [=] {
                       return [call = std::make_shared<Call>(arguments...)](std::size_t /*item*/) { (*call)(); };
                     }};
}

}  // namespace

std::string other_libcrypto_version() {
  return other_library() != nullptr ? OTHER(OpenSSL_version)(OPENSSL_VERSION_STRING) : "";
}

std::optional<speed::Peer> other_libcrypto_sign(std::size_t bits) { return other_peer<OtherRsa>(bits, true); }
std::optional<speed::Peer> other_libcrypto_verify(std::size_t bits) { return other_peer<OtherRsa>(bits, false); }
std::optional<speed::Peer> other_libcrypto_power(std::size_t bits) { return other_peer<OtherPower>(bits); }

}  // namespace gpucrypt::bench
