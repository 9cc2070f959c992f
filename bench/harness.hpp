// What the benchmark programs share. The harness holds main(); each program defines register_benchmarks().
//
// If GPUCRYPT_BENCH_TIMES names a file, each benchmark that passes adds a CSV row to it at once, so a program that is
// stopped leaves what it had finished.
#pragma once

#include <benchmark/benchmark.h>

#include <cstddef>
#include <functional>
#include <string>

#include "gpucrypt/engine.hpp"

namespace gpucrypt::bench {

void register_benchmarks();

/// Adds a benchmark that is timed by the wall clock.
void add(const std::string& name, const std::function<void(benchmark::State&)>& body);

/// Adds NAME/reference, NAME/cpu and, if it can run, NAME/cuda. The `cpu` engine has one thread, like the peers.
void add_on_every_backend(const std::string& name, const std::function<void(benchmark::State&, const Engine&)>& body);

/// Times `call`, which computes `items` items, after one call to warm up. It reports items_per_second for the whole
/// call, and on a GPU also kernel_ms and kernel_items_per_second. `engine` is null for a peer.
void time_calls(benchmark::State& state, const Engine* engine, std::size_t items, const std::function<void()>& call);

/// The same without the call to warm up.
void time_warm_calls(benchmark::State& state, const Engine* engine, std::size_t items,
                     const std::function<void()>& call);

/// Fails the benchmark, and makes the exit status 1.
void fail(benchmark::State& state, const std::string& reason);

/// Checks up to 64 items, spread over the batch. A wrong one fails the benchmark.
void check_results(benchmark::State& state, std::size_t items, const std::function<bool(std::size_t)>& is_right);

}  // namespace gpucrypt::bench
