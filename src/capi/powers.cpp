#include "capi/buffers.hpp"
#include "gpucrypt/modexp.hpp"

namespace gpucrypt::capi {
extern "C" {

gpucrypt_error gpucrypt_power(const gpucrypt_engine* engine, const gpucrypt_input* bases,
                              const gpucrypt_input* exponents, const gpucrypt_input* moduli,
                              const gpucrypt_output* results) {
  return guarded([&] {
    Output output(results, "results");
    const modexp::Numbers modulus_of = numbers_of(moduli, output.count(), "moduli");
    output.expect([&](std::size_t i) { return modulus_of[i].size(); });
    return output.write(modexp::power(engine_of(engine), batch_of(bases, output.count(), "bases"),
                                      numbers_of(exponents, output.count(), "exponents"), modulus_of));
  });
}

gpucrypt_error gpucrypt_power_request(const void* base, std::size_t base_size, const void* exponent,
                                      std::size_t exponent_size, const void* modulus, std::size_t modulus_size,
                                      gpucrypt_request** request) {
  return create(request, [&] {
    return modexp::power_request(bytes_of(base, base_size, "base"), bytes_of(exponent, exponent_size, "exponent"),
                                 bytes_of(modulus, modulus_size, "modulus"));
  });
}

}  // extern "C"
}  // namespace gpucrypt::capi
