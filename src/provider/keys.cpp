#include "provider/keys.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "provider/libcrypto.hpp"
#include "provider/provider.hpp"

namespace gpucrypt::provider {
namespace {

class Key final : public Wrapper {
 public:
  Key(const Algorithm& algorithm, void* inner) : Wrapper(algorithm, inner, OSSL_FUNC_KEYMGMT_FREE) {}

  /// Gives the library its copy of the wrapped key, which is secret. A key that the library refuses stays with OpenSSL.
  void prepare() noexcept {
    const ErrorQueueGuard guard;
    try {
      private_key = read_two_prime_key();
    } catch (const std::exception&) {
      private_key.reset();
    }
  }

  std::optional<rsa::PrivateKey> private_key{};

 private:
  // The library is slower than OpenSSL with any other number of primes. The numbers are asked for, and not exported,
  // because that puts them only in memory that we wipe.
  [[nodiscard]] std::optional<rsa::PrivateKey> read_two_prime_key() const {
    if (call<OSSL_FUNC_keymgmt_has_fn>(OSSL_FUNC_KEYMGMT_HAS, OSSL_KEYMGMT_SELECT_PRIVATE_KEY) != 1) return {};
    constexpr std::array kNames = {OSSL_PKEY_PARAM_RSA_N,         OSSL_PKEY_PARAM_RSA_E,
                                   OSSL_PKEY_PARAM_RSA_D,         OSSL_PKEY_PARAM_RSA_FACTOR1,
                                   OSSL_PKEY_PARAM_RSA_FACTOR2,   OSSL_PKEY_PARAM_RSA_EXPONENT1,
                                   OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
                                   OSSL_PKEY_PARAM_RSA_FACTOR3};
    std::size_t width = 0;
    std::array size_query = {OSSL_PARAM_construct_size_t(OSSL_PKEY_PARAM_MAX_SIZE, &width), OSSL_PARAM_construct_end()};
    if (!get(size_query.data()) || width == 0) return {};

    SecretBytes buffer(kNames.size() * width);
    std::array<OSSL_PARAM, kNames.size() + 1> params{};
    for (std::size_t i = 0; i < kNames.size(); ++i) {
      params[i] = OSSL_PARAM_construct_BN(kNames[i], &buffer[i * width], width);
    }
    if (!get(params.data())) return {};

    std::array<ByteView, kNames.size()> numbers{};
    for (std::size_t i = 0; i < kNames.size(); ++i) {
      if (OSSL_PARAM_modified(&params[i]) == 0) continue;
      const std::span number(&buffer[i * width], params[i].return_size);
      if constexpr (std::endian::native == std::endian::little) std::ranges::reverse(number);
      numbers[i] = number;
    }
    const auto [n, e, d, p, q, dp, dq, qi, third_prime] = numbers;
    if (q.empty() || !third_prime.empty()) return {};
    return rsa::PrivateKey::from_numbers({.n = n, .e = e, .d = d, .p = p, .q = q, .dp = dp, .dq = dq, .qi = qi});
  }

  bool get(OSSL_PARAM* params) const {
    return call<OSSL_FUNC_keymgmt_get_params_fn>(OSSL_FUNC_KEYMGMT_GET_PARAMS, params) == 1;
  }
};

class Generator final : public Wrapper {
 public:
  Generator(const Algorithm& algorithm, void* inner) : Wrapper(algorithm, inner, OSSL_FUNC_KEYMGMT_GEN_CLEANUP) {}
};

void* prepared_key(const Algorithm& algorithm, void* inner) {
  void* key = wrap<Key>(algorithm, inner);
  if (key != nullptr) unwrap<Key>(key).prepare();
  return key;
}

template <Kind kKind>
void* new_key(void* provider) {
  const Algorithm& own = algorithm_of(provider, kKind);
  const auto make = own.inner<OSSL_FUNC_keymgmt_new_fn>(OSSL_FUNC_KEYMGMT_NEW);
  return wrap<Key>(own, make(own.provider().programs_default().context));
}

int import_key(void* object, int selection, const OSSL_PARAM* params) {
  if (object == nullptr) return 0;
  Key& key = unwrap<Key>(object);
  const int imported = key.call<OSSL_FUNC_keymgmt_import_fn>(OSSL_FUNC_KEYMGMT_IMPORT, selection, params);
  key.prepare();
  return imported;
}

void* duplicate_key(const void* object, int selection) {
  const Key& key = unwrap<Key>(object);
  return prepared_key(key.algorithm(), key.call<OSSL_FUNC_keymgmt_dup_fn>(OSSL_FUNC_KEYMGMT_DUP, selection));
}

int match_keys(const void* one, const void* other, int selection) {
  return unwrap<Key>(one).call<OSSL_FUNC_keymgmt_match_fn>(OSSL_FUNC_KEYMGMT_MATCH, inner_of(other), selection);
}

template <Kind kKind>
const OSSL_PARAM* list_key_parameters(void* provider) {
  const Algorithm& own = algorithm_of(provider, kKind);
  return own.inner<OSSL_FUNC_keymgmt_gettable_params_fn>(OSSL_FUNC_KEYMGMT_GETTABLE_PARAMS)(own.inner_provider());
}

template <Kind kKind>
void* new_generator(void* provider, int selection, const OSSL_PARAM* params) {
  const Algorithm& own = algorithm_of(provider, kKind);
  const auto make = own.inner<OSSL_FUNC_keymgmt_gen_init_fn>(OSSL_FUNC_KEYMGMT_GEN_INIT);
  return wrap<Generator>(own, make(own.provider().programs_default().context, selection, params));
}

void* generate_key(void* object, OSSL_CALLBACK* progress, void* argument) {
  const Generator& generator = unwrap<Generator>(object);
  return prepared_key(generator.algorithm(),
                      generator.call<OSSL_FUNC_keymgmt_gen_fn>(OSSL_FUNC_KEYMGMT_GEN, progress, argument));
}

// There is no `load`, and no decoder: libcrypto moves a key between providers by export and import.
template <Kind kKind>
void offer_keys(Algorithm& algorithm) {
  algorithm.offer<OSSL_FUNC_keymgmt_new_fn>(OSSL_FUNC_KEYMGMT_NEW, new_key<kKind>);
  algorithm.offer<OSSL_FUNC_keymgmt_free_fn>(OSSL_FUNC_KEYMGMT_FREE, Wrapper::destroy);
  algorithm.offer<OSSL_FUNC_keymgmt_dup_fn>(OSSL_FUNC_KEYMGMT_DUP, duplicate_key);
  algorithm.offer<OSSL_FUNC_keymgmt_import_fn>(OSSL_FUNC_KEYMGMT_IMPORT, import_key);
  algorithm.offer<OSSL_FUNC_keymgmt_match_fn>(OSSL_FUNC_KEYMGMT_MATCH, match_keys);
  algorithm.offer<OSSL_FUNC_keymgmt_gettable_params_fn>(OSSL_FUNC_KEYMGMT_GETTABLE_PARAMS, list_key_parameters<kKind>);
  offer_forwarded<OSSL_FUNC_KEYMGMT_GET_PARAMS, OSSL_FUNC_keymgmt_get_params_fn>(algorithm);
  offer_forwarded<OSSL_FUNC_KEYMGMT_HAS, OSSL_FUNC_keymgmt_has_fn>(algorithm);
  offer_forwarded<OSSL_FUNC_KEYMGMT_VALIDATE, OSSL_FUNC_keymgmt_validate_fn>(algorithm);
  offer_forwarded<OSSL_FUNC_KEYMGMT_EXPORT, OSSL_FUNC_keymgmt_export_fn>(algorithm);
  algorithm.offer_unchanged(OSSL_FUNC_KEYMGMT_IMPORT_TYPES);
  algorithm.offer_unchanged(OSSL_FUNC_KEYMGMT_EXPORT_TYPES);
  algorithm.offer_unchanged(OSSL_FUNC_KEYMGMT_QUERY_OPERATION_NAME);

  algorithm.offer<OSSL_FUNC_keymgmt_gen_init_fn>(OSSL_FUNC_KEYMGMT_GEN_INIT, new_generator<kKind>);
  algorithm.offer<OSSL_FUNC_keymgmt_gen_fn>(OSSL_FUNC_KEYMGMT_GEN, generate_key);
  algorithm.offer<OSSL_FUNC_keymgmt_gen_cleanup_fn>(OSSL_FUNC_KEYMGMT_GEN_CLEANUP, Wrapper::destroy);
  offer_forwarded<OSSL_FUNC_KEYMGMT_GEN_SET_PARAMS, OSSL_FUNC_keymgmt_gen_set_params_fn>(algorithm);
  offer_parameter_list<kKind, OSSL_FUNC_KEYMGMT_GEN_SETTABLE_PARAMS>(algorithm);
}

}  // namespace

void offer_rsa_keys(Algorithm& algorithm) { offer_keys<Kind::rsa_keys>(algorithm); }
void offer_pss_keys(Algorithm& algorithm) { offer_keys<Kind::pss_keys>(algorithm); }

int KeyedContext::start(int id, void* key, const OSSL_PARAM* params) {
  use_key(key);
  return call<int(void*, void*, const OSSL_PARAM*)>(id, inner_of(key), params);
}

void KeyedContext::use_key(const void* key) {
  if (key != nullptr) private_key = unwrap<Key>(key).private_key;
}

}  // namespace gpucrypt::provider
