// ML-KEM's arithmetic with its secrets marked, for valgrind. .ci/steps/mlkem.sh links this with what another compiler
// made of the kernels and the plain version, since an optimiser may turn a mask into a branch.
#include <iostream>
#include <vector>

#include "base/random.hpp"
#include "base/secret.hpp"
#include "primitives/mlkem/lane_kem.hpp"
#include "primitives/mlkem/plain.hpp"

namespace {

using namespace gpucrypt;
using namespace gpucrypt::mlkem;

struct Exchange {
  explicit Exchange(const Set& set) : s(set.vector_bytes), key(set.public_key_bytes), ciphertext(set.ciphertext_bytes) {
    for (Bytes* drawn : {&d, &hash_and_z}) draw_secret_bytes(*drawn);
  }

  Bytes d = Bytes(kSeedBytes), hash_and_z = Bytes(2 * kSeedBytes), sent = d, received = d;
  Bytes s, key, ciphertext;
};

// run(items) takes the items of each operation in turn. Every other ciphertext is forged.
template <class Run>
bool exchanges_work(const Set& set, std::size_t count, const Run& run) {
  std::vector<Exchange> all;
  while (all.size() < count) all.emplace_back(set);
  std::vector<GenerateItem> keys;
  std::vector<EncapsulateItem> there;
  std::vector<DecapsulateItem> back;
  for (Exchange& x : all) {
    keys.push_back({x.d.data(), x.s.data(), x.key.data(), x.hash_and_z.data()});
    there.push_back({x.key.data(), x.d.data(), x.sent.data(), x.ciphertext.data()});
    back.push_back({x.s.data(), x.key.data(), x.hash_and_z.data(), x.ciphertext.data(), x.received.data()});
  }
  run(std::span(keys));
  run(std::span(there));
  for (std::size_t i = 0; i < count; ++i) all[i].ciphertext[0] ^= i & 1;
  run(std::span(back));
  for (std::size_t i = 0; i < count; ++i) {
    if ((declassify(mask_if_same(all[i].sent, all[i].received)) == 0) != (i & 1)) return false;
  }
  return true;
}

void run_plain(const Set& set, const GenerateItem& item) { plain::generate(set, item); }
void run_plain(const Set& set, const EncapsulateItem& item) { plain::encapsulate(set, item); }
void run_plain(const Set& set, const DecapsulateItem& item) { plain::decapsulate(set, item); }

}  // namespace

int main() {
  std::vector paths = {&kPortableKernels};
  if (__builtin_cpu_supports("avx2")) paths.push_back(&kAvx2Kernels);
  bool right = true;
  for (const Set& set : {kSet512, kSet768, kSet1024}) {
    right &= exchanges_work(set, 2, [&](auto items) {
      for (const auto& item : items) run_plain(set, item);
    });
    for (const Kernels* kernels : paths) {
      const std::size_t count = kernels->side_by_side.lanes + 2;
      right &= exchanges_work(set, count, [&](auto items) { LaneKem(*kernels, set, count).run(items); });
    }
  }
  if (!right) std::cerr << "a secret did not come back, or a forgery was accepted\n";
  return right ? 0 : 1;
}
