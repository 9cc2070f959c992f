#pragma once

#include <pthread.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt::test {

/// How much of a fresh thread's stack the call writes to.
inline std::size_t stack_depth(std::function<void()> call) {
  constexpr std::uint8_t kUntouched = 0xa5;
  Bytes stack(std::size_t{1} << 20, kUntouched);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack.data(), stack.size());
  const auto start = [](void* function) -> void* {
    (*static_cast<std::function<void()>*>(function))();
    return nullptr;
  };
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, start, &call) == 0) pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  return stack.end() - std::ranges::find_if(stack, [](std::uint8_t byte) { return byte != kUntouched; });
}

}  // namespace gpucrypt::test
