#include <array>
#include <chrono>

#include "capi/boundary.hpp"

namespace gpucrypt::capi {
namespace {

// In the order of their constants.
constexpr std::array kBackends = {Backend::automatic, Backend::cuda, Backend::cpu, Backend::reference};
constexpr std::array kCounters = {&Counters::cuda_items, &Counters::cpu_items,     &Counters::reference_items,
                                  &Counters::gmp_items,  &Counters::cuda_failures, &Counters::faults};

void apply(const gpucrypt_option& option, EngineOptions& options) {
  switch (option.name) {
    case GPUCRYPT_ENGINE_BACKEND:
      options.backend = kBackends[value_of(option, 0, kBackends.size() - 1)];
      break;
    case GPUCRYPT_ENGINE_THREADS:
      options.threads = value_of<unsigned>(option);
      break;
    case GPUCRYPT_ENGINE_DEVICE:
      options.devices.push_back(value_of<int>(option));
      break;
    case GPUCRYPT_ENGINE_DEVICE_MEMORY_LIMIT:
      options.device_memory_limit = value_of(option);
      break;
    case GPUCRYPT_ENGINE_DEVICE_TIMEOUT_MS:
      options.device_timeout = std::chrono::milliseconds(value_of<std::int64_t>(option));
      break;
    case GPUCRYPT_ENGINE_SELF_TUNING:
      options.self_tuning = value_of<bool>(option);
      break;
    default:
      refuse_option(option, "an engine");
  }
}

}  // namespace

extern "C" {

gpucrypt_error gpucrypt_engine_new(const gpucrypt_option* options, std::size_t option_count, gpucrypt_engine** engine) {
  return create(engine, [&] {
    EngineOptions chosen;
    for (const gpucrypt_option& option : array_of(options, option_count, "options")) apply(option, chosen);
    return Engine(chosen);
  });
}

gpucrypt_error gpucrypt_engine_counter(const gpucrypt_engine* engine, std::int32_t counter, std::uint64_t* value) {
  return guarded([&] {
    if (counter < 1 || counter > std::ssize(kCounters)) refuse("there is no counter " + std::to_string(counter));
    required(value, "value") = engine_of(engine).counters().*kCounters[counter - 1];
  });
}

void gpucrypt_engine_free(gpucrypt_engine* engine) { destroy(engine); }

}  // extern "C"
}  // namespace gpucrypt::capi
