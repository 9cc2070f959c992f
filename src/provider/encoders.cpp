// Writing and printing our keys (provider-encoder(7)), by handing the wrapped key to the default provider's encoders.
//
// Left to itself, libcrypto would give those encoders a copy of only what the caller has selected. They assume a whole
// key: the one for text crashes without a modulus, and those for RSA-PSS drop restrictions that were not selected.
#include <array>
#include <stdexcept>
#include <utility>

#include "provider/provider.hpp"

namespace gpucrypt::provider {
namespace {

// OpenSSL 3.0 has 24 for RSA and RSA-PSS.
constexpr std::size_t kMostEncoders = 48;

class Encoder final : public Wrapper {
 public:
  Encoder(const Algorithm& algorithm, void* inner) : Wrapper(algorithm, inner, OSSL_FUNC_ENCODER_FREECTX) {}

  /// Unlike its other contexts, the default provider's encoders keep a pointer to it.
  InnerProvider maker{};
};

void* new_encoder(const Algorithm& own) {
  InnerProvider maker = own.provider().programs_default();
  Wrapper* made = wrap<Encoder>(own, own.inner<OSSL_FUNC_encoder_newctx_fn>(OSSL_FUNC_ENCODER_NEWCTX)(maker.context));
  if (made != nullptr) unwrap<Encoder>(made).maker = std::move(maker);
  return made;
}

int encode_key(void* object, OSSL_CORE_BIO* out, const void* key, const OSSL_PARAM* abstract_key, int selection,
               OSSL_PASSPHRASE_CALLBACK* ask, void* argument) {
  return unwrap<Encoder>(object).call<OSSL_FUNC_encoder_encode_fn>(OSSL_FUNC_ENCODER_ENCODE, out, inner_of(key),
                                                                   abstract_key, selection, ask, argument);
}

// Only its address tells such a function which encoder is meant, so each place in the list has its own.
template <std::size_t kPlace, int kId, class Answer, class... Arguments>
Answer ask_encoder(void* provider, Arguments... arguments) {
  const Algorithm& own = static_cast<Provider*>(provider)->encoder(kPlace);
  return own.inner<Answer(void*, Arguments...)>(kId)(own.inner_provider(), arguments...);
}

// Without `import_object`, libcrypto uses it for our keys alone.
template <std::size_t kPlace>
void offer_encoder_at(Algorithm& algorithm) {
  algorithm.offer<OSSL_FUNC_encoder_newctx_fn>(OSSL_FUNC_ENCODER_NEWCTX, [](void* provider) {
    return new_encoder(static_cast<Provider*>(provider)->encoder(kPlace));
  });
  algorithm.offer<OSSL_FUNC_encoder_does_selection_fn>(OSSL_FUNC_ENCODER_DOES_SELECTION,
                                                       ask_encoder<kPlace, OSSL_FUNC_ENCODER_DOES_SELECTION, int, int>);
  algorithm.offer<OSSL_FUNC_encoder_settable_ctx_params_fn>(
      OSSL_FUNC_ENCODER_SETTABLE_CTX_PARAMS,
      ask_encoder<kPlace, OSSL_FUNC_ENCODER_SETTABLE_CTX_PARAMS, const OSSL_PARAM*>);
}

}  // namespace

void offer_encoder(Algorithm& algorithm, std::size_t place) {
  static constexpr auto kOffers = []<std::size_t... kPlaces>(std::index_sequence<kPlaces...>) {
    return std::array{offer_encoder_at<kPlaces>...};
  }(std::make_index_sequence<kMostEncoders>());
  if (place >= kOffers.size()) throw std::runtime_error("this OpenSSL has more RSA encoders than the module expects");
  kOffers[place](algorithm);
  algorithm.offer<OSSL_FUNC_encoder_freectx_fn>(OSSL_FUNC_ENCODER_FREECTX, Wrapper::destroy);
  algorithm.offer<OSSL_FUNC_encoder_encode_fn>(OSSL_FUNC_ENCODER_ENCODE, encode_key);
  offer_forwarded<OSSL_FUNC_ENCODER_SET_CTX_PARAMS, OSSL_FUNC_encoder_set_ctx_params_fn>(algorithm);
}

}  // namespace gpucrypt::provider
