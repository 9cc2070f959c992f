// A team of GPU lanes, played by host threads.
#pragma once

#include <array>
#include <barrier>
#include <thread>
#include <vector>

#include "kernels/cuda/modular.hpp"

namespace gpucrypt::test {

class ModelTeam {
 public:
  /// Calls body(team) on each of `size` lanes, and waits.
  template <class Body>
  static void run(int size, const Body& body) {
    Shared shared{std::barrier<>(size)};
    std::vector<std::jthread> lanes;
    lanes.reserve(size);
    for (int rank = 0; rank < size; ++rank) lanes.emplace_back([&, rank] { body(ModelTeam(shared, size, rank)); });
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] cuda::u32 broadcast(cuda::u32 value, int owner) const { return exchange(value)[owner % size_]; }
  [[nodiscard]] bool any_in_warp(bool condition) const { return ballot(condition) != 0; }

  [[nodiscard]] cuda::u32 ballot(bool condition) const {
    cuda::u32 bits = 0;
    for (const cuda::u32 bit : exchange(cuda::u32{condition} << rank_)) bits |= bit;
    return bits;
  }

 private:
  using Values = std::array<cuda::u32, cuda::kWarpSize>;
  struct Shared {
    std::barrier<> barrier;
    std::array<Values, 2> values{};  // used in turn, as a lane may be one exchange ahead of another
  };

  ModelTeam(Shared& shared, int size, int rank) : shared_(shared), size_(size), rank_(rank) {}

  [[nodiscard]] const Values& exchange(cuda::u32 value) const {
    Values& values = shared_.values[exchanges_++ % 2];
    values[rank_] = value;
    shared_.barrier.arrive_and_wait();
    return values;
  }

  Shared& shared_;
  int size_;
  int rank_;
  mutable unsigned exchanges_ = 0;
};

}  // namespace gpucrypt::test
