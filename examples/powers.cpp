// Diffie-Hellman in a toy group: a shared base and modulus, then a base and an exponent for each item.
#include <gpucrypt/gpucrypt.hpp>
#include <iostream>
#include <vector>

int main() try {
  using gpucrypt::Bytes;
  const gpucrypt::Engine engine;
  const gpucrypt::modexp::Modulus prime(Bytes{0xff, 0xf1});  // big-endian, and prepared once
  const Bytes generator = {17};
  const std::vector<Bytes> secrets = {{0x12, 0x34}, {0xab, 0xcd}};

  const auto shares = gpucrypt::modexp::power(engine, generator, secrets, prime);
  const auto keys = gpucrypt::modexp::power(engine, {shares.at(1), shares.at(0)}, secrets, prime);
  for (const gpucrypt::ByteView key : keys) std::cout << 256 * key[0] + key[1] << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
