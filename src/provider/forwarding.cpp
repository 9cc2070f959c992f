#include "provider/forwarding.hpp"

#include <sstream>
#include <stdexcept>
#include <string>

namespace gpucrypt::provider {

// An encoder is chosen by its other properties, such as output=pem.
Algorithm::Algorithm(Provider& provider, const OSSL_PROVIDER* inner, const OSSL_ALGORITHM& original)
    : provider_(&provider), inner_provider_(OSSL_PROVIDER_get0_provider_ctx(inner)), names_(original.algorithm_names) {
  for (const OSSL_DISPATCH* entry = original.implementation; entry->function_id != 0; ++entry) {
    const auto id = static_cast<std::size_t>(entry->function_id);
    if (id < inner_functions_.size()) inner_functions_[id] = entry->function;
  }
  std::istringstream properties(original.property_definition);
  for (std::string property; std::getline(properties, property, ',');) {
    if (!property.starts_with("provider=") && !property.starts_with("fips=")) properties_ += ',' + property;
  }
}

// The default provider is part of libcrypto and its tables are constants, so they may be kept.
std::vector<Algorithm> Algorithm::all_named(Provider& provider, const OSSL_PROVIDER* inner, int operation,
                                            std::initializer_list<const char*> names) {
  int no_store = 0;
  const OSSL_ALGORITHM* all = OSSL_PROVIDER_query_operation(inner, operation, &no_store);
  std::vector<Algorithm> found;
  for (const std::string name : names) {
    const std::size_t before = found.size();
    for (const OSSL_ALGORITHM* one = all; one != nullptr && one->algorithm_names != nullptr; ++one) {
      if ((':' + std::string(one->algorithm_names) + ':').find(':' + name + ':') == std::string::npos) continue;
      found.emplace_back(provider, inner, *one);
    }
    if (found.size() == before) throw std::runtime_error("OpenSSL's default provider has no " + name);
  }
  OSSL_PROVIDER_unquery_operation(inner, operation, all);
  return found;
}

}  // namespace gpucrypt::provider
