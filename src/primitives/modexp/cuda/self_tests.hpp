// The self-test that each kernel must pass on a device, at each size. Exponents are short, and the kernel runs as it
// does for a batch. The device keeps each verdict.
#pragma once

#include "backend/cuda/device.hpp"
#include "base/thread_pool.hpp"
#include "kernels/cuda/modular.hpp"

namespace gpucrypt::cuda {

bool passes_self_test(const PowerKernel& kernel, int limbs, Device& device, ThreadPool& pool);

/// These throw ErrorCode::device_failure if the kernel fails.
void require_self_test(const PowerKernel& kernel, int limbs, Device& device, ThreadPool& pool);
void require_self_test(const PlanKernel& kernel, int limbs, Device& device, ThreadPool& pool);

/// A job that first calls test(device, pool) for each device that it is to use.
template <class Base, class Test>
class Tested final : public Base {
 public:
  template <class... Arguments>
  explicit Tested(const Test& test, const Arguments&... arguments) : Base(arguments...), test_(test) {}

  void prepare(Device& device, ThreadPool& pool) override {
    test_(device, pool);
    Base::prepare(device, pool);
  }

 private:
  Test test_;
};

}  // namespace gpucrypt::cuda
