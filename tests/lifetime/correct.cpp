// Correct uses of temporaries. None may draw a warning. This is only compiled.
#include <algorithm>
#include <vector>

#include "gpucrypt/gmp.hpp"
#include "gpucrypt/gpucrypt.hpp"

using namespace gpucrypt;  // NOLINT(google-build-using-namespace)

Results batch_call();
Future future();
void takes_argument(ByteArgument bytes);
void takes_view(ByteView bytes);

void as_arguments(const Engine& engine, Queue& queue, const rsa::PrivateKey& key) {
  const rsa::Pss pss;
  const rsa::PublicKey half = key.public_key();
  const auto params = ntru::Params::hrss701;
  const Results signatures = rsa::sign(engine, rsa::PrivateKey::parse(rsa::generate_private_pem(2048)), pss,
                                       {batch_call()[0], future().get().bytes(), "text", {"text", 2}});
  const Results powers = modexp::power(engine, batch_call()[0], modexp::Exponent(batch_call().at(0)),
                                       modexp::Modulus(future().get().bytes()));
  for (const Request& request :
       {rsa::sign_request(key, pss, batch_call()[0]), rsa::sign_request(key, pss, {}),
        rsa::sign_digest_request(key, pss, batch_call()[0]), rsa::sign_raw_request(key, batch_call()[0]),
        rsa::verify_request(half, pss, batch_call()[0], future().get().bytes()),
        rsa::verify_digest_request(half, pss, batch_call()[0], future().get().bytes()),
        rsa::encrypt_request(half, rsa::Oaep{}, batch_call()[0]),
        rsa::decrypt_request(key, rsa::Oaep{}, future().get().bytes()),
        modexp::power_request(batch_call()[0], batch_call()[1], batch_call()[2])}) {
    takes_argument(queue.submit(request).get().bytes());
  }
  const rsa::PublicKey parsed = rsa::PublicKey::parse(batch_call()[0], {.password = batch_call()[1]});
  const ntru::PrivateKey made = ntru::PrivateKey::generate_from(params, batch_call()[0]);
  const ntru::PrivateKey again(params, ntru::PrivateKey::generate(params).encoded());
  const ntru::PublicKey sent(params, batch_call()[0]);
  const modexp::Plan plan = modexp::Method("cmm-sdr").plan(batch_call()[0]);
  const mpz_class number = to_mpz(batch_call().at(0));
  takes_view(made.public_key().encoded());
  takes_view(Bytes(8));
}

void as_variables(const rsa::PrivateKey& key, const ntru::PrivateKey& other, const Results& results) {
  const SecretBytes copy = batch_call()[0];
  const auto& extended = future().get().bytes();
  const ByteView item = results[0];
  const ByteView n = key.public_key().numbers().n;
  const ByteView encoded = other.public_key().encoded();
  for (const ByteView view : {ByteView(copy), ByteView(extended), item, n, encoded}) takes_view(view);
}

// These names are not overloaded, so they can be passed on.
void as_functions(const std::vector<Bytes>& strings, std::vector<mpz_class>& numbers) {
  std::transform(strings.begin(), strings.end(), numbers.begin(), to_mpz);
  [[maybe_unused]] const auto parse = &rsa::PrivateKey::parse;
  [[maybe_unused]] const auto flat = &Batch::flat;
  [[maybe_unused]] const auto request = &rsa::sign_request;
}
