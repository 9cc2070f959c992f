// Signs and verifies a batch, and catches the library's exception, through the installed interface alone.
// Given the text of a key, it says only why that is refused.
#include <gpucrypt/gpucrypt.hpp>
#include <iostream>

namespace rsa = gpucrypt::rsa;

int main(int count, char** arguments) try {
  if (count > 1) return static_cast<int>(rsa::PublicKey::parse(std::string_view(arguments[1])).bits());
  const gpucrypt::Engine engine;
  const auto key = rsa::PrivateKey::parse(rsa::generate_private_pem(1024));
  const auto signatures = rsa::sign(engine, key, rsa::Pss{}, {"one", "two", "three"});
  const auto verdicts = rsa::verify(engine, key.public_key(), rsa::Pss{}, {"one", "2", "three"}, signatures);
  for (std::size_t i = 0; i < verdicts.size(); ++i) std::cout << (verdicts.ok(i) ? "ok " : "bad ");
  return static_cast<int>(verdicts.at(1).size()) + 1;
} catch (const gpucrypt::Error& error) {
  std::cout << (count > 1 ? error.what() : "caught") << "\n";
  return 0;
} catch (...) {
  return 1;
}
