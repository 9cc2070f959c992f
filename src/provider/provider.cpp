#include "provider/provider.hpp"

#include <stdexcept>
#include <string>
#include <string_view>

#include "provider/keys.hpp"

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
  return static_cast<Provider*>(provider)->offers(operation);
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

// The value of a name in our section of openssl.cnf, or null.
const char* configured_value(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core, const char* name) {
  char* value = nullptr;
  std::array params = {OSSL_PARAM_construct_utf8_ptr(name, &value, 0), OSSL_PARAM_construct_end()};
  for (; core->function_id != 0; ++core) {
    if (core->function_id == OSSL_FUNC_CORE_GET_PARAMS) OSSL_FUNC_core_get_params(core)(handle, params.data());
  }
  return value;
}

// A program with another major version would bring a second libcrypto, whose jobs and errors we could not see.
void require_same_openssl(const char* running) {
  const std::string major = std::to_string(OPENSSL_VERSION_MAJOR);
  if (running == nullptr || std::string_view(running).starts_with(major + '.')) return;
  throw std::runtime_error("this module was built for OpenSSL " + major + ", and the program uses " + running);
}

}  // namespace

Provider::Provider(const Settings& settings)
    : algorithms_{Algorithm(*this, inner_openssl().provider, OSSL_OP_KEYMGMT, "RSA"),
                  Algorithm(*this, inner_openssl().provider, OSSL_OP_KEYMGMT, "RSA-PSS"),
                  Algorithm(*this, inner_openssl().provider, OSSL_OP_SIGNATURE, "RSA"),
                  Algorithm(*this, inner_openssl().provider, OSSL_OP_ASYM_CIPHER, "RSA")},
      service_(settings) {
  auto& [rsa_keys, pss_keys, signature, cipher] = algorithms_;
  offer_rsa_keys(rsa_keys);
  offer_pss_keys(pss_keys);
  offer_signature(signature);
  offer_cipher(cipher);
  key_managers_ = {rsa_keys.description(), pss_keys.description()};
  signatures_ = {signature.description()};
  ciphers_ = {cipher.description()};
}

const OSSL_ALGORITHM* Provider::offers(int operation) const {
  switch (operation) {
    case OSSL_OP_KEYMGMT:
      return key_managers_.data();
    case OSSL_OP_SIGNATURE:
      return signatures_.data();
    case OSSL_OP_ASYM_CIPHER:
      return ciphers_.data();
    default:
      return nullptr;
  }
}

OSSL_LIB_CTX* private_library() { return inner_openssl().library; }

std::optional<rsa::Hash> library_hash(const char* name) {
  const ErrorsIgnored ignored;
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

void admit_digest(const char* name) {
  const ErrorsIgnored ignored;
  if (name == nullptr || Owned<EVP_MD, EVP_MD_free>(EVP_MD_fetch(private_library(), name, nullptr))) return;
  if (OSSL_PROVIDER_available(nullptr, "legacy") != 1) return;
  [[maybe_unused]] static const OSSL_PROVIDER* const legacy = OSSL_PROVIDER_load(private_library(), "legacy");
}

const Algorithm& algorithm_of(void* provider, Kind kind) { return static_cast<Provider*>(provider)->algorithm(kind); }

}  // namespace gpucrypt::provider

extern "C" __attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE* handle,
                                                                         const OSSL_DISPATCH* in,
                                                                         const OSSL_DISPATCH** out, void** provctx) {
  using namespace gpucrypt::provider;
  try {
    const auto configured = [&](const char* name) { return configured_value(handle, in, name); };
    require_same_openssl(configured(OSSL_PROV_PARAM_CORE_VERSION));
    *provctx = new Provider(read_settings(configured));
    *out = provider_functions();
    return 1;
  } catch (const std::exception& error) {
    ERR_raise_data(ERR_LIB_PROV, ERR_R_INIT_FAIL, "gpucrypt: %s", error.what());
    // Most programs drop the errors of openssl.cnf unseen.
    warn(error.what());
    return 0;
  }
}
