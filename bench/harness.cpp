#include "harness.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <utility>
#include <vector>

namespace gpucrypt::bench {
namespace {

bool any_wrong = false;

const std::vector<std::pair<std::string, Engine>>& engines() {
  static const auto present = [] {
    std::vector<std::pair<std::string, Engine>> all = {{"reference", Engine({.backend = Backend::reference})},
                                                       {"cpu", Engine({.backend = Backend::cpu, .threads = 1})}};
    const Engine gpu({.backend = Backend::cuda});
    const EngineInfo info = gpu.info();
    if (info.cuda_problem.empty()) all.emplace_back("cuda", gpu);
    benchmark::AddCustomContext("cpu_path", info.cpu_path);
    benchmark::AddCustomContext("gpu",
                                info.cuda_problem.empty() ? info.devices.front().name : "none: " + info.cuda_problem);
    return all;
  }();
  return present;
}

// Google Benchmark's own CSV needs the same counters in every row, and its JSON is not whole until the program ends.
class TimesReporter final : public benchmark::ConsoleReporter {
 public:
  explicit TimesReporter(const std::string& path) : ConsoleReporter(OO_None), file_(path) {
    file_ << std::fixed << "case,calls,wall_ms,thread_ms";
    for (const char* counter : kCounters) file_ << ',' << counter;
    end_row();
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    ConsoleReporter::ReportRuns(runs);
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration || run.counters.empty()) continue;  // a run that failed has none
      file_ << run.run_name.function_name << ',' << run.iterations << ',' << run.GetAdjustedRealTime() << ','
            << run.GetAdjustedCPUTime();
      for (const char* counter : kCounters) {
        file_ << ',';
        if (run.counters.contains(counter)) file_ << run.counters.at(counter).value;
      }
      end_row();
    }
  }

 private:
  static constexpr std::array kCounters = {"kernel_ms", "items", "steps", "modelled_cycles", "wrong_products"};

  void end_row() {
    if (!(file_ << '\n' << std::flush))
      throw std::runtime_error("cannot write the file that GPUCRYPT_BENCH_TIMES names");
  }

  std::ofstream file_;
};

}  // namespace

void add(const std::string& name, const std::function<void(benchmark::State&)>& body) {
  benchmark::RegisterBenchmark(name.c_str(), body)->UseRealTime()->Unit(benchmark::kMillisecond);
}

void add_on_every_backend(const std::string& name, const std::function<void(benchmark::State&, const Engine&)>& body) {
  const std::string prefix = name + "/";
  for (const auto& entry : engines())
    add(prefix + entry.first, [body, &entry](benchmark::State& state) { body(state, entry.second); });
}

void time_calls(benchmark::State& state, const Engine* engine, std::size_t items, const std::function<void()>& call) {
  call();
  time_warm_calls(state, engine, items, call);
}

void time_warm_calls(benchmark::State& state, const Engine* engine, std::size_t items,
                     const std::function<void()>& call) {
  const auto kernel_seconds = [&] { return engine != nullptr ? engine->counters().cuda_kernel_seconds : 0; };
  const double before = kernel_seconds();
  for ([[maybe_unused]] const auto iteration : state) call();
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(items));
  const double per_call = (kernel_seconds() - before) / static_cast<double>(state.iterations());
  if (per_call > 0) {
    state.counters["kernel_ms"] = 1e3 * per_call;
    state.counters["kernel_items_per_second"] = static_cast<double>(items) / per_call;
  }
}

void fail(benchmark::State& state, const std::string& reason) {
  any_wrong = true;
  state.SkipWithError(reason.c_str());
}

void check_results(benchmark::State& state, std::size_t items, const std::function<bool(std::size_t)>& is_right) {
  const std::size_t samples = std::min<std::size_t>(items, 64);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::size_t item = samples == 1 ? 0 : sample * (items - 1) / (samples - 1);
    if (!is_right(item)) return fail(state, "item " + std::to_string(item) + " is wrong");
  }
}

}  // namespace gpucrypt::bench

int main(int argc, char** argv) {
  try {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    gpucrypt::bench::register_benchmarks();
    if (const char* const path = std::getenv("GPUCRYPT_BENCH_TIMES")) {
      gpucrypt::bench::TimesReporter reporter(path);
      benchmark::RunSpecifiedBenchmarks(&reporter);
    } else {
      benchmark::RunSpecifiedBenchmarks();
    }
    benchmark::Shutdown();
    return gpucrypt::bench::any_wrong ? 1 : 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
