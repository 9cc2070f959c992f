#include "provider/provider.hpp"

#include <atomic>
#include <stdexcept>
#include <string>
#include <utility>

#include "provider/keys.hpp"
#include "provider/program.hpp"

namespace gpucrypt::provider {
namespace {

struct InnerOpenssl {
  OSSL_LIB_CTX* library;
  const OSSL_PROVIDER* provider;
};

// Never freed: a thread that has drawn random bytes from the context returns to it on ending, and the program cannot
// call OPENSSL_thread_stop_ex() for a context that it does not know.
const InnerOpenssl& inner_openssl() {
  static const InnerOpenssl inner = [] {
    Owned<OSSL_LIB_CTX, OSSL_LIB_CTX_free> library(OSSL_LIB_CTX_new());
    const OSSL_PROVIDER* provider = library ? OSSL_PROVIDER_load(library.get(), "default") : nullptr;
    if (provider == nullptr) throw std::runtime_error("cannot load OpenSSL's default provider");
    return InnerOpenssl{.library = library.release(), .provider = provider};
  }();
  return inner;
}

const OSSL_PARAM* list_provider_parameters(void* /*provider*/) {
  static const std::array<OSSL_PARAM, 5> list = {{OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, nullptr, 0),
                                                  OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, nullptr, 0),
                                                  OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, nullptr, 0),
                                                  OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, nullptr), OSSL_PARAM_END}};
  return list.data();
}

int get_provider_parameters(void* /*provider*/, OSSL_PARAM* params) {
  const auto answer = [&](const char* name, auto set, auto value) {
    OSSL_PARAM* asked = OSSL_PARAM_locate(params, name);
    return asked == nullptr || set(asked, value) == 1;
  };
  return answer(OSSL_PROV_PARAM_NAME, OSSL_PARAM_set_utf8_ptr, "libgpucrypt RSA Provider") &&
         answer(OSSL_PROV_PARAM_VERSION, OSSL_PARAM_set_utf8_ptr, version()) &&
         answer(OSSL_PROV_PARAM_BUILDINFO, OSSL_PARAM_set_utf8_ptr, "for OpenSSL " OPENSSL_VERSION_STR) &&
         answer(OSSL_PROV_PARAM_STATUS, OSSL_PARAM_set_int, 1);
}

const OSSL_ALGORITHM* query_operation(void* provider, int operation, int* no_store) {
  *no_store = 0;
  return provider == nullptr ? nullptr : static_cast<Provider*>(provider)->offers(operation);
}

void tear_down(void* provider) { delete static_cast<Provider*>(provider); }

const OSSL_DISPATCH* provider_functions() {
  using AnyFunction = void();
  static const std::array<OSSL_DISPATCH, 5> functions = {{
      {OSSL_FUNC_PROVIDER_TEARDOWN, reinterpret_cast<AnyFunction*>(tear_down)},
      {OSSL_FUNC_PROVIDER_GETTABLE_PARAMS, reinterpret_cast<AnyFunction*>(list_provider_parameters)},
      {OSSL_FUNC_PROVIDER_GET_PARAMS, reinterpret_cast<AnyFunction*>(get_provider_parameters)},
      {OSSL_FUNC_PROVIDER_QUERY_OPERATION, reinterpret_cast<AnyFunction*>(query_operation)},
      {0, nullptr},
  }};
  return functions.data();
}

// Null, after saying so once, in a libcrypto that we cannot serve. The module still loads, since it is usually named in
// an openssl.cnf that all programs read, and those with config_diagnostics would not start otherwise.
Provider* provider_for(const Program& program) {
  if (program.shares_our_libcrypto()) {
    return new Provider(program.library(), read_settings([&](const char* name) { return program.configured(name); }));
  }
  static std::atomic_flag said;
  if (const char* theirs = program.configured(OSSL_PROV_PARAM_CORE_VERSION); !said.test_and_set()) {
    warn(std::string("offering no algorithms: the program has its own OpenSSL ") + (theirs != nullptr ? theirs : "") +
         ", and this module is linked with another copy, built for " OPENSSL_VERSION_STR);
  }
  return nullptr;
}

}  // namespace

Provider::Provider(OSSL_LIB_CTX* library, const Settings& settings)
    : library_(library),
      key_managers_(Algorithm::all_named(*this, inner_openssl().provider, OSSL_OP_KEYMGMT, {"RSA", "RSA-PSS"})),
      signatures_(Algorithm::all_named(*this, inner_openssl().provider, OSSL_OP_SIGNATURE, {"RSA"})),
      ciphers_(Algorithm::all_named(*this, inner_openssl().provider, OSSL_OP_ASYM_CIPHER, {"RSA"})),
      encoders_(Algorithm::all_named(*this, inner_openssl().provider, OSSL_OP_ENCODER, {"RSA", "RSA-PSS"})),
      service_(settings) {
  offer_rsa_keys(key_managers_.front());
  offer_pss_keys(key_managers_.back());
  offer_signature(signatures_.front());
  offer_cipher(ciphers_.front());
  for (std::size_t place = 0; place < encoders_.size(); ++place) offer_encoder(encoders_[place], place);

  const auto publish = [&](int operation, const std::vector<Algorithm>& algorithms) {
    for (const Algorithm& algorithm : algorithms) offers_[operation].push_back(algorithm.description());
    offers_[operation].emplace_back();
  };
  publish(OSSL_OP_KEYMGMT, key_managers_);
  publish(OSSL_OP_SIGNATURE, signatures_);
  publish(OSSL_OP_ASYM_CIPHER, ciphers_);
  publish(OSSL_OP_ENCODER, encoders_);
}

const Algorithm& Provider::algorithm(Kind kind) const {
  if (kind == Kind::signature) return signatures_.front();
  if (kind == Kind::cipher) return ciphers_.front();
  return kind == Kind::rsa_keys ? key_managers_.front() : key_managers_.back();
}

const OSSL_ALGORITHM* Provider::offers(int operation) const {
  const auto found = offers_.find(operation);
  return found == offers_.end() ? nullptr : found->second.data();
}

// Both have the same functions, which is why one's objects may be given to the other's.
InnerProvider Provider::programs_default() const {
  const ErrorQueueGuard guard;
  Owned<EVP_KEYMGMT, EVP_KEYMGMT_free> keys(EVP_KEYMGMT_fetch(library_, "RSA", "provider=default"));
  const OSSL_PROVIDER* ours = inner_openssl().provider;
  const OSSL_PROVIDER* theirs = keys ? EVP_KEYMGMT_get0_provider(keys.get()) : ours;
  const bool same_code = OSSL_PROVIDER_get0_dispatch(theirs) == OSSL_PROVIDER_get0_dispatch(ours);
  return {.context = OSSL_PROVIDER_get0_provider_ctx(same_code ? theirs : ours), .holder = std::move(keys)};
}

OSSL_LIB_CTX* private_library() { return inner_openssl().library; }

std::optional<rsa::Hash> library_hash(const char* name) {
  const ErrorQueueGuard guard;
  const Owned<EVP_MD, EVP_MD_free> digest(EVP_MD_fetch(private_library(), name, nullptr));
  switch (digest ? EVP_MD_get_type(digest.get()) : NID_undef) {
    case NID_sha1:
      return rsa::Hash::sha1;
    case NID_sha224:
      return rsa::Hash::sha224;
    case NID_sha256:
      return rsa::Hash::sha256;
    case NID_sha384:
      return rsa::Hash::sha384;
    case NID_sha512:
      return rsa::Hash::sha512;
    case NID_sha512_224:
      return rsa::Hash::sha512_224;
    case NID_sha512_256:
      return rsa::Hash::sha512_256;
    default:
      return std::nullopt;
  }
}

void Provider::admit_digest(const char* name) const {
  if (name == nullptr || *name == '\0') return;
  const ErrorQueueGuard guard;
  if (Owned<EVP_MD, EVP_MD_free>(EVP_MD_fetch(private_library(), name, nullptr))) return;
  if (OSSL_PROVIDER_available(library_, "legacy") != 1) return;
  [[maybe_unused]] static const OSSL_PROVIDER* const legacy = OSSL_PROVIDER_load(private_library(), "legacy");
}

const Algorithm& algorithm_of(void* provider, Kind kind) { return static_cast<Provider*>(provider)->algorithm(kind); }

}  // namespace gpucrypt::provider

extern "C" __attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE* handle,
                                                                         const OSSL_DISPATCH* in,
                                                                         const OSSL_DISPATCH** out, void** provctx) {
  using namespace gpucrypt::provider;
  try {
    *provctx = provider_for(Program(handle, in));
    *out = provider_functions();
    return 1;
  } catch (const std::exception& error) {
    ERR_raise_data(ERR_LIB_PROV, ERR_R_INIT_FAIL, "gpucrypt: %s", error.what());
    // Most programs drop the errors of openssl.cnf unseen.
    warn(error.what());
    return 0;
  }
}
