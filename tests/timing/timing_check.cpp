// Times the real CPU code on two classes of secrets, and asks whether their times differ: the method of Reparaz,
// Balasch and Verbauwhede, "Dude, is my code constant time?" (2017), with the samples taken in pairs.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "gpucrypt/blind_rsa.hpp"
#include "gpucrypt/mlkem.hpp"
#include "gpucrypt/modexp.hpp"
#include "gpucrypt/paillier_array.hpp"
#include "gpucrypt/primes.hpp"
#include "gpucrypt/residues.hpp"
#include "gpucrypt/rsa.hpp"
#include "gpucrypt/study.hpp"
#include "ntru/polynomials.hpp"
#include "primes/numbers.hpp"
#include "primitives/blind_rsa/blind.hpp"
#include "primitives/residues/powers.hpp"
#include "primitives/rsa/key_generation.hpp"
#include "support/numbers.hpp"
#include "support/seeded_rsa.hpp"

namespace gpucrypt::test {
namespace {

using Clock = std::chrono::steady_clock;
using Call = std::function<void()>;

// Chance alone exceeds this about once in 150,000 experiments.
constexpr double kThreshold = 4.5;
constexpr std::size_t kBits = 1024;
constexpr blind_rsa::Variant kBlindVariant = blind_rsa::Variant::sha384_pss_randomized;
constexpr ntru::Params kNtruSet = ntru::Params::hps2048509;
constexpr ntru::Ring kNtruRing{.n = 509, .q = 2048};

struct Experiment {
  std::string name;
  /// Prepares inputs of the special class or the ordinary one, and returns the call to be timed.
  std::function<Call(bool special)> prepare;
  bool leaks = false;
};

struct Outcome {
  std::size_t pairs;
  double t;
  double resolution_ns;  ///< the smallest difference that would have reached the threshold
};

// Interrupts give a few huge differences. Clamping both sides alike keeps the mean at zero if nothing leaks.
Outcome t_test(const std::vector<double>& differences) {
  std::vector<double> sizes(differences.size());
  std::ranges::transform(differences, sizes.begin(), [](double x) { return std::abs(x); });
  std::ranges::sort(sizes);
  const double limit = sizes[sizes.size() / 2];
  double sum = 0;
  double squares = 0;
  for (const double difference : differences) {
    const double clamped = std::clamp(difference, -limit, limit);
    sum += clamped;
    squares += clamped * clamped;
  }
  const auto count = static_cast<double>(differences.size());
  const double mean = sum / count;
  const double error = std::sqrt((squares / count - mean * mean) / (count - 1));
  // A shift moves only the half that is not clamped.
  return {differences.size(), mean / error, 2 * kThreshold * error};
}

class Experiments {
 public:
  Experiments() {
    for (unsigned variant = 1; variant <= 16; ++variant) ordinary_keys_.emplace_back(kBits, variant);
  }

  [[nodiscard]] const Engine& engine() const { return engine_; }

  std::vector<Experiment> all(std::size_t items) {
    items_ = items;
    const auto number = [this] { return random_.odd_number(kBits); };
    const mpz_class sparse = power_of_two(kBits - 1) + 1;
    return {
        {"modexp, sparse exponent", [=, this](bool s) { return power(number(), s ? sparse : number(), number()); }},
        {"modexp, base 0", [=, this](bool s) { return power(s ? 0 : number(), number(), number()); }},
        {"modexp, sparse modulus", [=, this](bool s) { return power(number(), number(), s ? sparse : number()); }},
        {"RSA, sparse primes", [this](bool s) { return sign(s ? sparse_key_ : ordinary_keys_[random_.index(16)]); }},
        {"RSA, plaintext 1", [this](bool s) { return decrypt(rsa::Raw{}, s ? 1 : random_.below(seed_.n)); }},
        {"RSA-2048, plaintext 1", [this](bool s) { return decrypt_2048(s, {}); }},
        {"RSA-2048, the same, blinded", [this](bool s) { return decrypt_2048(s, {.blinding = true}); }},
        {"PKCS#1 v1.5, good padding",
         [this](bool s) { return decrypt(rsa::Pkcs1Encryption{}, s ? well_padded() : random_.below(seed_.n)); }},
        {"OAEP, first byte 0",
         [this](bool s) { return decrypt(rsa::Oaep{}, random_.number(s ? kBits - 8 : kBits - 1)); }},
        {"Blind RSA, zeros and blind 1", [this](bool s) { return blind(s); }},
        {"Blind RSA, finalising those", [this](bool s) { return finalize(s); }},
        {"binary-rtl, sparse exponent",
         [=, this](bool s) { return power(number(), s ? sparse : number(), number(), "binary-rtl"); }, true},
    };
  }

  std::vector<Experiment> of_mlkem(std::size_t items) {
    items_ = items;
    return {
        {"ML-KEM, genuine ciphertext", [this](bool s) { return mlkem_decapsulate(s); }},
        {"ML-KEM, constant randomness", [this](bool s) { return mlkem_encapsulate(s); }},
    };
  }

  std::vector<Experiment> of_ntru(std::size_t items) {
    items_ = items;
    return {
        {"NTRU, sparse key", [this](bool s) { return decapsulate_with_new_key(s); }},
        {"NTRU, genuine ciphertext", [this](bool s) { return decapsulate(s); }},
        {"NTRU, constant randomness", [this](bool s) { return encapsulate(s); }},
        {"NTRU product, sparse r", [this](bool s) { return convolve(s, study::Method::constant_time); }},
        {"NTRU sparse method, sparse r", [this](bool s) { return convolve(s, study::Method::sparse); }, true},
    };
  }

  // The special class has zeros for exponents, or for values.
  std::vector<Experiment> of_residues(std::size_t items) {
    items_ = items;
    using residues::Residues;
    constexpr std::size_t kExponentBits = 64;
    const residues::Modulus ring(engine_, to_bytes(seed_.n));
    const auto numbers = [this](bool zeros, std::size_t bits) {
      std::vector<Bytes> each(items_);
      for (Bytes& number : each) number = to_bytes(zeros ? 0 : random_.number(bits), bits / 8);
      return each;
    };
    const Residues x = ring.residues(numbers(false, kBits));
    const auto of_exponents = [=](const auto& call) {
      return [=](bool s) -> Call { return [call, e = numbers(s, kExponentBits)] { (void)call(e); }; };
    };
    const auto of_values = [=](const auto& call) {
      return [=](bool s) -> Call {
        return [call, y = ring.residues(numbers(s, kBits)) + ring.residues(Bytes{1})] { (void)call(y); };
      };
    };
    const residues::FixedBase g = ring.fixed_base(Bytes{3}, kExponentBits);
    return {
        {"residues, arithmetic", of_values([](const Residues& y) { return (y * y + y - y).prod().values(); })},
        {"residues, inverse", of_values([](const Residues& y) { return y.inverse(); })},
        {"residues, power", of_exponents([=](const auto& e) { return x.pow(e, kExponentBits); })},
        {"residues, fixed base", of_exponents([=](const auto& e) { return g.pow(e); })},
        {"residues, multi-power", of_exponents([=](const auto& e) { return x.multi_pow(e, kExponentBits); })},
        {"residues, Pippenger", of_exponents([=](const auto& e) { return x.multi_pow_vartime(e); }), true},
    };
  }

  std::vector<Experiment> of_paillier(std::size_t items) {
    items_ = items;
    const auto key = paillier::PrivateKey::from_primes(engine_, to_bytes(seed_.primes[0]), to_bytes(seed_.primes[1]));
    const auto reals = [this](bool zeros) {
      std::vector<double> each(items_);
      for (double& x : each) x = zeros ? 0 : std::ldexp(random_.number(53).get_d(), -53) - 0.75;
      return paillier::Plain(each);
    };
    const auto of_reals = [=](const auto& call) {
      return [=](bool s) -> Call { return [call, plain = reals(s)] { (void)call(plain); }; };
    };
    const auto encrypt = [=, this](const paillier::Plain& plain) { return paillier::encrypt(engine_, key, plain); };
    const paillier::EncryptedArray x = encrypt(reals(false));
    const paillier::Encoding stated{.scale = 53, .bound = 1};
    // Short randomness is a power from such a table. The library draws its exponent, so only here can a class choose
    // it.
    const auto square = residues::square_ring(engine_, ByteArgument(to_bytes(seed_.n)));
    const auto table =
        std::make_shared<const residues::detail::BaseTable>(residues::from_numbers(square, Bytes{3}), kBits / 2);
    return {
        {"Paillier, encrypting zeros", of_reals(encrypt)},
        {"Paillier, adding zeros", of_reals([=](const auto& plain) { return x.add(plain, stated); })},
        {"Paillier, factors of zero", of_reals([=](const auto& plain) { return x.multiply(plain, stated); })},
        {"Paillier, decrypting zeros",
         [=, this](bool s) -> Call {
           return [=, this, y = encrypt(reals(s))] { (void)paillier::decrypt(engine_, key, y).doubles(); };
         }},
        {"Paillier, short randomness 0",
         [=, this](bool s) -> Call {
           const Bytes exponent = to_bytes(s ? 0 : random_.number(kBits / 2), kBits / 16);
           return [table, each = std::vector(items_, exponent)] { (void)table->powers(each); };
         }},
    };
  }

  // A search takes a random time, so these time what it does with the primes that it keeps.
  std::vector<Experiment> of_primes() {
    return {
        {"primes, many twos in p - 1", [this](bool s) { return check_prime(s ? kBits / 4 : 1); }},
        {"primes, d for a large gcd", [this](bool s) { return derive_exponent(s, false); }},
        {"primes, the same by GMP", [this](bool s) { return derive_exponent(s, true); }, true},
    };
  }

  Outcome run(const Experiment& experiment, std::chrono::duration<double> duration) {
    constexpr std::size_t kFewestPairs = 100;
    std::vector<double> differences;
    for (const auto start = Clock::now(); Clock::now() - start < duration || differences.size() < kFewestPairs;) {
      // Both are prepared first, and in an order of their own, so that what preparing leaves in caches and in the
      // allocator does not follow the class.
      std::array<Call, 2> calls;
      const std::size_t first_prepared = random_.index(2);
      for (const std::size_t special : {first_prepared, 1 - first_prepared})
        calls[special] = experiment.prepare(special != 0);
      std::array<double, 2> times{};
      const std::size_t first_run = random_.index(2);
      for (const std::size_t special : {first_run, 1 - first_run}) {
        const Call call = calls[special];  // a copy, so that both classes have their inputs at one address
        const auto before = Clock::now();
        call();
        times[special] = std::chrono::duration<double, std::nano>(Clock::now() - before).count();
      }
      differences.push_back(times[1] - times[0]);
    }
    return t_test(differences);
  }

 private:
  [[nodiscard]] std::vector<Bytes> batch_of(const mpz_class& number) const {
    return {items_, to_bytes(number, kBits / 8)};
  }

  Call power(const mpz_class& base, const mpz_class& exponent, const mpz_class& modulus,
             const char* method = "fixed-window") {
    return [this, b = batch_of(base), e = batch_of(exponent), m = batch_of(modulus), by = modexp::Method(method)] {
      modexp::power(engine_, b, e, m, results_, {.method = by});
    };
  }

  // The time includes the checks and the precomputation on the key.
  Call sign(const SeededKey& seed) {
    std::vector<Bytes> x;
    for (const mpz_class& number : {seed.n, seed.e, seed.d}) x.push_back(to_bytes(number, kBits / 8));
    for (const mpz_class& prime : seed.primes) x.push_back(to_bytes(prime));
    return [this, x, messages = batch_of(0)] {
      const auto key = rsa::PrivateKey::from_numbers({x[0], x[1], x[2], x[3], x[4]});
      rsa::sign(engine_, key, rsa::Pkcs1Signature{}, messages, results_);
    };
  }

  Call decrypt(const rsa::EncryptionScheme& scheme, const mpz_class& block) {
    return [this, scheme, ciphertexts = batch_of(gmp_power(block, seed_.e, seed_.n))] {
      rsa::decrypt(engine_, key_, scheme, ciphertexts, results_);
    };
  }

  Call decrypt_2048(bool one, const rsa::Options& options) {
    const Bytes ciphertext = long_seed_.raise_to_e(to_bytes(one ? 1 : random_.below(long_seed_.n)));
    return [this, options, ciphertexts = std::vector(items_, ciphertext)] {
      rsa::decrypt(engine_, long_key_, rsa::Raw{}, ciphertexts, results_, options);
    };
  }

  mpz_class well_padded() {
    const Results ciphertext = rsa::encrypt(engine_, key_.public_key(), rsa::Pkcs1Encryption{}, {random_.bytes(48)});
    return gmp_power(to_mpz(ciphertext[0]), seed_.d, seed_.n);
  }

  Call blind(bool special) {
    const auto each = [&](std::size_t bytes) {
      return std::vector(items_, special ? Bytes(bytes) : random_.bytes(bytes));
    };
    return [this, messages = each(32), prefixes = each(32), salts = each(48),
            blinds = batch_of(special ? 1 : random_.below(seed_.n))] {
      const blind_rsa::Randomness given{.prefixes = prefixes, .salts = salts, .blinds = blinds};
      blind_rsa::blind_from(engine_, key_.public_key(), kBlindVariant, messages, &given, blindings_);
    };
  }

  Call finalize(bool special) {
    blind(special)();
    const auto copies = [](const Results& results) {
      std::vector<Bytes> all;
      for (const ByteView item : results) all.push_back(copy_of(item));
      return all;
    };
    return [this, messages = copies(blindings_.prepared_messages), inverses = copies(blindings_.inverses),
            answers = copies(blind_rsa::sign(engine_, key_, kBlindVariant, blindings_.blinded_messages))] {
      blind_rsa::finalize(engine_, key_.public_key(), kBlindVariant, messages, answers, inverses, results_);
    };
  }

  // The time includes making the key. Bytes that are multiples of 3 give zero coefficients, so f is 1 if `sparse`.
  Call decapsulate_with_new_key(bool sparse) {
    Bytes randomness = random_.bytes(ntru::info(kNtruSet).key_randomness);
    if (sparse) std::fill_n(randomness.begin(), kNtruRing.n - 1, 3);
    randomness[0] = 1;
    return [this, randomness, ciphertexts = std::vector(items_, random_.bytes(ntru::info(kNtruSet).ciphertext))] {
      ntru::decapsulate(engine_, ntru::PrivateKey::generate_from(kNtruSet, randomness), ciphertexts, results_);
    };
  }

  Call decapsulate(bool genuine) {
    const ntru::Encapsulations sent = ntru::encapsulate(engine_, ntru_key_.public_key(), 1);
    Bytes ciphertext = copy_of(sent.ciphertexts[0]);
    ciphertext[1] ^= genuine ? 0 : 1;
    return [this, ciphertexts = std::vector(items_, ciphertext)] {
      ntru::decapsulate(engine_, ntru_key_, ciphertexts, results_);
    };
  }

  // With constant bytes, all coefficients of r are equal and the sampler's keys hardly need sorting.
  Call encapsulate(bool constant) {
    Bytes randomness = random_.bytes(ntru::info(kNtruSet).encapsulation_randomness);
    if (constant) std::ranges::fill(randomness, 0x55);
    return [this, each = std::vector(items_, randomness)] {
      ntru::encapsulate_from(engine_, ntru_key_.public_key(), each, encapsulations_);
    };
  }

  Call mlkem_decapsulate(bool genuine) {
    const mlkem::Encapsulations sent = mlkem::encapsulate(engine_, mlkem_key_.public_key(), 1);
    Bytes ciphertext = copy_of(sent.ciphertexts[0]);
    ciphertext[1] ^= genuine ? 0 : 1;
    return [this, ciphertexts = std::vector(items_, ciphertext)] {
      mlkem::decapsulate(engine_, mlkem_key_, ciphertexts, results_);
    };
  }

  // The randomness is the message, whose bits are added to the coefficients.
  Call mlkem_encapsulate(bool constant) {
    Bytes randomness = random_.bytes(32);
    if (constant) std::ranges::fill(randomness, 0);
    return [this, each = std::vector(items_, randomness)] {
      mlkem::encapsulate_from(engine_, mlkem_key_.public_key(), each, mlkem_encapsulations_);
    };
  }

  Call convolve(bool sparse, study::Method method) {
    Bytes r = random_ternary(random_, kNtruRing.n);
    if (sparse) std::fill(r.begin() + 8, r.end(), 0);
    return [this, method, each = std::vector(items_, r), h = random_.bytes(2 * kNtruRing.n)] {
      study::convolve_ternary(engine_, kNtruRing, each, {h}, method, results_);
    };
  }

  Call check_prime(std::size_t twos) {
    std::vector<Bytes>& known = primes_by_twos_[twos];
    while (known.size() < 16) known.push_back(to_bytes(prime_with_twos(kBits / 2, twos, random_), kBits / 16 + 1));
    return [this, prime = known[random_.index(known.size())]] { primes::check(engine_, {prime}, results_); };
  }

  // With `related`, p - 1 and q - 1 share all but 40 of their bits, and half of those are twos. d still is large
  // enough.
  Call derive_exponent(bool related, bool by_gmp) {
    const mpz_class shared = random_.number(kBits / 2 - 40) << kBits / 2;
    const auto order = [&]() -> mpz_class {
      return related ? mpz_class(shared * random_.number(40)) : mpz_class(2 * random_.number(kBits - 1));
    };
    const mpz_class a = order();
    const mpz_class b = order();
    if (by_gmp) return [a, b] { const mpz_class lambda = lcm(a, b); };
    return [p = to_bytes(a + 1, kBits / 8), q = to_bytes(b + 1, kBits / 8)] { rsa::private_exponent_for(p, q, kBits); };
  }

  static mpz_class sparse_prime(unsigned long offset) {
    mpz_class prime = 3 * power_of_two(kBits / 2 - 2) + offset;
    mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
    return prime;
  }

  Engine engine_{{.backend = Backend::cpu, .threads = 1}};
  Random random_{static_cast<unsigned long>(Clock::now().time_since_epoch().count())};
  SeededKey seed_{kBits};
  rsa::PrivateKey key_ = seed_.key();
  SeededKey long_seed_{2 * kBits};
  rsa::PrivateKey long_key_ = long_seed_.key();
  SeededKey sparse_key_{{sparse_prime(0), sparse_prime(1 << 20)}};
  std::vector<SeededKey> ordinary_keys_;
  ntru::PrivateKey ntru_key_ = ntru::PrivateKey::generate(kNtruSet);
  mlkem::PrivateKey mlkem_key_ = mlkem::PrivateKey::generate(mlkem::Params::mlkem768);
  std::map<std::size_t, std::vector<Bytes>> primes_by_twos_;
  std::size_t items_ = 1;
  Results results_;
  blind_rsa::Blindings blindings_;
  ntru::Encapsulations encapsulations_;
  mlkem::Encapsulations mlkem_encapsulations_;
};

bool check(double seconds, const std::string& prefix) {
  Experiments experiments;
  std::printf("CPU path %s, %zu bits; |t| above %.1f is a leak\n\n%-30s%6s%8s%9s%15s\n",
              experiments.engine().info().cpu_path.c_str(), kBits, kThreshold, "special class", "items", "pairs", "t",
              "resolution/ns");
  bool as_expected = true;
  std::size_t experiments_run = 0;
  const auto run_all = [&](std::size_t items, const std::vector<Experiment>& all) {
    for (const Experiment& experiment : all) {
      if (!experiment.name.starts_with(prefix)) continue;
      ++experiments_run;
      const Outcome outcome =
          experiments.run(experiment, std::chrono::duration<double>(experiment.leaks ? 0 : seconds));
      const bool found = std::abs(outcome.t) > kThreshold;
      const char* verdict = experiment.leaks ? (found ? "caught, as it must be" : "MISSED") : (found ? "LEAK" : "ok");
      std::printf("%-30s%6zu%8zu%9.1f%15.0f  %s\n", experiment.name.c_str(), items, outcome.pairs, outcome.t,
                  outcome.resolution_ns, verdict);
      std::fflush(stdout);
      as_expected &= found == experiment.leaks;
    }
  };
  // The code for a lone item, that for a pair, and then the SIMD lanes.
  for (const std::size_t items : {1, 2, 8}) run_all(items, experiments.all(items));
  for (const std::size_t items : {1, 32}) run_all(items, experiments.of_mlkem(items));
  for (const std::size_t items : {1, 32}) run_all(items, experiments.of_ntru(items));
  for (const std::size_t items : {1, 8}) run_all(items, experiments.of_residues(items));
  for (const std::size_t items : {1, 8}) run_all(items, experiments.of_paillier(items));
  run_all(1, experiments.of_primes());
  if (experiments_run == 0) throw std::invalid_argument("no experiment's name starts with " + prefix);
  return as_expected;
}

}  // namespace
}  // namespace gpucrypt::test

int main(int argc, char** argv) {
  try {
    return gpucrypt::test::check(argc > 1 ? std::stod(argv[1]) : 10, argc > 2 ? argv[2] : "") ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "usage: timing_check [SECONDS [NAME]]\n%s\n", error.what());
    return 2;
  }
}
