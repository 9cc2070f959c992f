#include <functional>
#include <memory>
#include <vector>

#include "primitives/ntru/operations.hpp"
#include "primitives/ntru/params.hpp"
#include "queue/request.hpp"

namespace gpucrypt::ntru {
namespace {

using gpucrypt::detail::Kind;
using gpucrypt::detail::QueueAccess;
using gpucrypt::detail::request_for_failed;
using gpucrypt::detail::RequestState;

template <class Op, class Key>
class KemRequest : public RequestState {
 public:
  explicit KemRequest(const Key& key) : key_(key) {}

  [[nodiscard]] Kind kind() const override { return {typeid(Op), static_cast<std::size_t>(key_.params())}; }
  [[nodiscard]] Workload workload(std::size_t count) const override {
    return Op::workload(kem_set(key_.params()), count);
  }

 protected:
  static std::vector<std::reference_wrapper<const Key>> keys_of(std::span<const RequestState* const> batch) {
    std::vector<std::reference_wrapper<const Key>> keys;
    keys.reserve(batch.size());
    for (const RequestState* request : batch) keys.emplace_back(static_cast<const KemRequest*>(request)->key_);
    return keys;
  }

  Key key_;
};

class EncapsulateRequest final : public KemRequest<Encapsulate, PublicKey> {
 public:
  using KemRequest::KemRequest;

  [[nodiscard]] std::size_t result_room() const override { return info(key_.params()).ciphertext; }

  void compute(const Engine& engine, std::span<const RequestState* const> batch, Outputs& outputs) const override {
    Encapsulations made = encapsulate(engine, keys_of(batch), batch.size());
    outputs = {std::move(made.ciphertexts), std::move(made.secrets)};
  }
};

class DecapsulateRequest final : public KemRequest<Decapsulate, PrivateKey> {
 public:
  DecapsulateRequest(const PrivateKey& key, ByteView ciphertext)
      : KemRequest(key), ciphertext_(ciphertext.begin(), ciphertext.end()) {}

  [[nodiscard]] std::size_t result_room() const override { return kKemSecretBytes; }

  void compute(const Engine& engine, std::span<const RequestState* const> batch, Outputs& outputs) const override {
    std::vector<ByteView> ciphertexts;
    ciphertexts.reserve(batch.size());
    for (const RequestState* request : batch)
      ciphertexts.emplace_back(static_cast<const DecapsulateRequest*>(request)->ciphertext_);
    decapsulate(engine, keys_of(batch), ciphertexts, outputs.results);
    outputs.secrets = outputs.results;
  }

 private:
  Bytes ciphertext_;
};

}  // namespace

Request encapsulate_request(const PublicKey& key) {
  return QueueAccess::request(std::make_shared<EncapsulateRequest>(key));
}

Request decapsulate_request(const PrivateKey& key, ByteArgument ciphertext) {
  if (const auto failed = request_for_failed({ciphertext})) return *failed;
  return QueueAccess::request(std::make_shared<DecapsulateRequest>(key, ciphertext));
}

}  // namespace gpucrypt::ntru
