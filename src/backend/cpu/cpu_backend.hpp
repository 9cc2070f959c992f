#pragma once

#include <memory>
#include <span>

#include "base/processor.hpp"
#include "base/thread_pool.hpp"
#include "engine/runner.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt {

/// What a runner on the CPU works with.
struct Cpu {
  ThreadPool& pool;
  /// The widest instructions that it may use.
  SimdLevel level;
};

/// Threads, and one item in each SIMD lane. table.cpp says what it serves.
class CpuBackend final : public HostRunners {
 public:
  CpuBackend(ThreadPool& pool, SimdLevel level);

  /// Sets cpu_path and cpu_note.
  void describe(EngineInfo& info) const;

 private:
  template <class Op>
  using Function = void (*)(const Cpu&, const typename Op::Shape&, std::span<typename Op::Item>);

  template <class Op>
  void serve(Function<Op> function) {
    struct ByFunction final : Runner<Op> {
      ByFunction(const Cpu& on, Function<Op> by) : cpu(on), call(by) {}
      void run(const typename Op::Shape& shape, std::span<typename Op::Item> items) override {
        call(cpu, shape, items);
      }
      Cpu cpu;
      Function<Op> call;
    };
    add<Op>(std::make_shared<ByFunction>(cpu_, function));
  }

  Cpu cpu_;
};

}  // namespace gpucrypt
