#include "queue/fixture.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "gpucrypt/gmp.hpp"

namespace gpucrypt::test {
namespace {

constexpr std::uint64_t kCubeModulus = 4294967291;

}  // namespace

Request cube_request(std::uint32_t n) {
  static const auto& modulus = *new modexp::Modulus(to_bytes(kCubeModulus));  // also for use during exit()
  static const auto& three = *new modexp::Exponent(Bytes{3});
  const std::uint32_t big_endian = htobe32(n);
  return modexp::power_request({&big_endian, sizeof big_endian}, three, modulus);
}

bool is_cube(const Result& result, std::uint32_t n) {
  if (!result.ok()) return false;
  std::uint64_t value = 0;
  for (const std::uint8_t byte : result.bytes()) value = value << 8 | byte;
  return value == std::uint64_t{n} * n % kCubeModulus * n % kCubeModulus;
}

bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(4);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

bool holds_in_child(const std::function<bool()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(500);  // so that a hang is a failure
    try {
      std::exit(body() ? 0 : 1);
    } catch (const std::exception& error) {
      std::puts(error.what());
      std::exit(1);
    }
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

// A user's planner runs inside the batch.
Obstacle::Obstacle(Queue& queue) {
  const auto reached = std::make_shared<std::atomic<bool>>(false);
  const modexp::Method stall("stall", [reached, lifted = lifted_](ByteView exponent) {
    *reached = true;
    EXPECT_TRUE(eventually([&] { return lifted->load(); }));
    return modexp::Method("binary-ltr").plan(exponent);
  });
  future_ = queue.submit(modexp::power_request(Bytes{2}, Bytes{3}, Bytes{101}, {.method = stall}));
  EXPECT_TRUE(eventually([&] { return reached->load(); }));
}

std::function<void(std::string_view)> Log::hook() {
  return [this](std::string_view line) {
    const std::scoped_lock lock(mutex_);
    text_.append(line).push_back('\n');
  };
}

std::string Log::text() const {
  const std::scoped_lock lock(mutex_);
  return text_;
}

}  // namespace gpucrypt::test
