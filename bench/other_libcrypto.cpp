#include "other_libcrypto.hpp"

#include <dlfcn.h>
#include <openssl/pem.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <vector>

#include "gpucrypt/gmp.hpp"
#include "gpucrypt/mlkem.hpp"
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

// All that can be is done beforehand: each key has its matrix expanded, and a context that is ready.
class OtherMlKem {
 public:
  OtherMlKem(const std::string& trial, std::size_t items)
      : params_(mlkem::params_named(trial.substr(0, trial.find('-')))),
        name_(mlkem::info(params_).name),
        generates_(trial.ends_with("keygen")),
        imports_(trial.ends_with("new-keys")),
        decapsulates_(trial.find("decaps") != std::string::npos),
        ciphertext_(mlkem::info(params_).ciphertext) {
    require_of_other(generator_ && OTHER(EVP_PKEY_keygen_init)(generator_.get()) > 0);
    if (generates_) return;
    const Engine engine({.backend = Backend::cpu, .threads = 1});
    keys_ = mlkem::generate_keys(engine, params_, trial.ends_with("one-key") ? 1 : items);
    for (const mlkem::PrivateKey& key : keys_) {
      contexts_.push_back(context_for(key));
      sent_.push_back(mlkem::encapsulate(engine, key.public_key(), 1).ciphertexts.at(0));
    }
    (*this)();
    const Results ours = mlkem::decapsulate(engine, keys_[0], {decapsulates_ ? ByteView(sent_[0]) : ciphertext_});
    require_of_other(std::ranges::equal(ours[0], secret_));
  }

  void operator()() {
    if (generates_) {
      EVP_PKEY* key = nullptr;
      require_of_other(OTHER(EVP_PKEY_generate)(generator_.get(), &key) > 0);
      return OTHER(EVP_PKEY_free)(key);
    }
    const std::size_t item = calls_++ % keys_.size();
    if (imports_) contexts_[item] = context_for(keys_[item]);
    EVP_PKEY_CTX* const context = contexts_[item].get();
    std::size_t secret_bytes = secret_.size();
    std::size_t bytes = ciphertext_.size();
    require_of_other(
        (decapsulates_
             ? OTHER(EVP_PKEY_decapsulate)(context, secret_.data(), &secret_bytes, sent_[item].data(), bytes)
             : OTHER(EVP_PKEY_encapsulate)(context, ciphertext_.data(), &bytes, secret_.data(), &secret_bytes)) > 0);
  }

 private:
  [[nodiscard]] Owned<EVP_PKEY_CTX> context_for(const mlkem::PrivateKey& ours) const {
    const mlkem::PublicKey public_key = ours.public_key();
    const ByteView bytes = decapsulates_ ? ours.encoded() : public_key.encoded();
    const auto from_bytes =
        decapsulates_ ? OTHER(EVP_PKEY_new_raw_private_key_ex) : OTHER(EVP_PKEY_new_raw_public_key_ex);
    const Owned<EVP_PKEY> key(from_bytes(nullptr, name_.c_str(), nullptr, bytes.data(), bytes.size()),
                              OTHER(EVP_PKEY_free));
    Owned<EVP_PKEY_CTX> context(OTHER(EVP_PKEY_CTX_new_from_pkey)(nullptr, key.get(), nullptr),
                                OTHER(EVP_PKEY_CTX_free));
    const auto init = decapsulates_ ? OTHER(EVP_PKEY_decapsulate_init) : OTHER(EVP_PKEY_encapsulate_init);
    require_of_other(context && init(context.get(), nullptr) > 0);
    return context;
  }

  mlkem::Params params_;
  std::string name_;
  bool generates_;
  bool imports_;
  bool decapsulates_;
  Bytes ciphertext_;
  std::array<std::uint8_t, 32> secret_{};
  std::vector<mlkem::PrivateKey> keys_;
  std::vector<SecretBytes> sent_;
  std::vector<Owned<EVP_PKEY_CTX>> contexts_;
  Owned<EVP_PKEY_CTX> generator_{OTHER(EVP_PKEY_CTX_new_from_name)(nullptr, name_.c_str(), nullptr),
                                 OTHER(EVP_PKEY_CTX_free)};
  std::size_t calls_ = 0;
};

template <class Call, class... Arguments>
std::optional<speed::Peer> other_peer(const Arguments&... arguments) {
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
std::optional<speed::Peer> other_libcrypto_mlkem(const std::string& trial, std::size_t items) {
  return other_peer<OtherMlKem>(trial, items);
}

}  // namespace gpucrypt::bench
