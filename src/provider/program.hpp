// The program that has loaded the module, as its libcrypto's core shows it (provider-base(7)).
#pragma once

#include <openssl/core_dispatch.h>

namespace gpucrypt::provider {

class Program {
 public:
  Program(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core);

  /// Whether its libcrypto is the very copy that this module is linked with. In any other, what we forward would get
  /// another version's behaviour, such as no implicit rejection, and we would see neither its jobs nor its errors.
  [[nodiscard]] bool shares_our_libcrypto() const;
  /// The value of a name in our section of openssl.cnf, or null.
  [[nodiscard]] const char* configured(const char* name) const;
  /// The library context that loads us. Only if it shares our libcrypto.
  [[nodiscard]] OSSL_LIB_CTX* library() const;

 private:
  const OSSL_CORE_HANDLE* handle_;
  OSSL_FUNC_core_get_params_fn* get_parameters_ = nullptr;
  OSSL_FUNC_core_get_libctx_fn* get_library_ = nullptr;
};

}  // namespace gpucrypt::provider
