#include "provider/program.hpp"

#include <dlfcn.h>
#include <openssl/crypto.h>
#include <openssl/params.h>

#include <array>
#include <stdexcept>

#include "provider/libcrypto.hpp"

namespace gpucrypt::provider {
namespace {

// The executable or shared library in which an address lies.
Dl_info object_at(const void* address) {
  Dl_info object{};
  dladdr(address, &object);
  return object;
}

}  // namespace

Program::Program(const OSSL_CORE_HANDLE* handle, const OSSL_DISPATCH* core) : handle_(handle) {
  for (; core->function_id != 0; ++core) {
    if (core->function_id == OSSL_FUNC_CORE_GET_PARAMS) get_parameters_ = OSSL_FUNC_core_get_params(core);
    if (core->function_id == OSSL_FUNC_CORE_GET_LIBCTX) get_library_ = OSSL_FUNC_core_get_libctx(core);
  }
  if (get_parameters_ == nullptr || get_library_ == nullptr) throw std::runtime_error("this is no OpenSSL 3 or later");
}

// A program with a static copy may export some of its symbols, and those calls of ours then go there. So the copy that
// we depend on and the one that we reach must both be the core's.
bool Program::shares_our_libcrypto() const {
  const char* own_file = object_at(reinterpret_cast<const void*>(&object_at)).dli_fname;
  const Owned<void, dlclose> module(dlopen(own_file, RTLD_LAZY | RTLD_NOLOAD));
  const void* core = object_at(reinterpret_cast<const void*>(get_parameters_)).dli_fbase;
  return module && core == object_at(dlsym(module.get(), "OpenSSL_version")).dli_fbase &&
         core == object_at(OpenSSL_version(OPENSSL_VERSION)).dli_fbase;
}

const char* Program::configured(const char* name) const {
  char* value = nullptr;
  std::array params = {OSSL_PARAM_construct_utf8_ptr(name, &value, 0), OSSL_PARAM_construct_end()};
  get_parameters_(handle_, params.data());
  return value;
}

OSSL_LIB_CTX* Program::library() const { return reinterpret_cast<OSSL_LIB_CTX*>(get_library_(handle_)); }

}  // namespace gpucrypt::provider
