#include "provider/forwarding.hpp"

#include <stdexcept>
#include <string>

namespace gpucrypt::provider {

// The default provider is part of libcrypto and its tables are constants, so they may be kept.
Algorithm::Algorithm(Provider& provider, const OSSL_PROVIDER* inner, int operation, const char* name)
    : provider_(&provider), inner_provider_(OSSL_PROVIDER_get0_provider_ctx(inner)) {
  int no_store = 0;
  const OSSL_ALGORITHM* all = OSSL_PROVIDER_query_operation(inner, operation, &no_store);
  const std::string wanted = ':' + std::string(name) + ':';
  for (const OSSL_ALGORITHM* one = all; one != nullptr && one->algorithm_names != nullptr; ++one) {
    if ((':' + std::string(one->algorithm_names) + ':').find(wanted) == std::string::npos) continue;
    names_ = one->algorithm_names;
    for (const OSSL_DISPATCH* entry = one->implementation; entry->function_id != 0; ++entry) {
      const auto id = static_cast<std::size_t>(entry->function_id);
      if (id < inner_functions_.size()) inner_functions_[id] = entry->function;
    }
    break;
  }
  OSSL_PROVIDER_unquery_operation(inner, operation, all);
  if (names_ == nullptr) throw std::runtime_error("OpenSSL's default provider has no " + std::string(name));
}

}  // namespace gpucrypt::provider
