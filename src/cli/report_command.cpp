// The two commands that read no input and describe the machine: `info` and `speed`.
#include <sstream>
#include <vector>

#include "cli/command.hpp"
#include "cli/output.hpp"
#include "cli/speed.hpp"

namespace gpucrypt::cli {
namespace {

std::string items_text(std::size_t items) {
  return with_commas(static_cast<double>(items)) + (items == 1 ? " item" : " items");
}

void print_tuning(std::ostream& out, std::size_t bits, const Tuning& tuning) {
  out << "  " << bits << "-bit powers (RSA-" << 2 * bits << "), "
      << (tuning.why_not_measured.empty() ? "as measured" : "by default, as " + tuning.why_not_measured)
      << "\n    auto takes "
      << (tuning.cuda_from_items != 0 ? "the GPU from " + items_text(tuning.cuda_from_items) : "the CPU") << '\n';
  for (const KernelChoice& choice : tuning.kernels) {
    out << "    from " << items_text(choice.from_items) << (choice.shared_modulus ? " with one modulus: " : ": ")
        << choice.kernel << ", " << choice.threads_per_item << (choice.threads_per_item == 1 ? " thread" : " threads")
        << " an item, " << choice.threads_per_block << " a block, " << items_text(choice.items_per_launch)
        << " a launch\n";
  }
}

ExitStatus print_info(const Engine& engine) {
  const EngineInfo info = engine.info();
  std::ostringstream out;
  out << "gpucrypt " << version() << "\nreference: usable\ncpu: usable, " << info.threads
      << (info.threads == 1 ? " thread, " : " threads, ") << info.cpu_path;
  if (!info.cpu_note.empty()) out << " (" << info.cpu_note << ")";
  out << "\ncuda: " << (info.cuda_problem.empty() ? "usable" : "unusable: " + info.cuda_problem) << '\n';
  for (const DeviceInfo& device : info.devices) {
    out << "  device " << device.index << ": " << device.name << ", sm_" << device.compute_capability << ", "
        << device.multiprocessors << " SMs, " << (device.memory_bytes >> 20) << " MiB, "
        << (device.shared_bytes_per_block >> 10) << " KiB of shared memory a block"
        << (device.problem.empty() ? "" : "; unusable: " + device.problem) << '\n';
  }
  if (info.cuda_problem.empty()) {
    for (const std::size_t bits : {1024, 1536, 2048}) print_tuning(out, bits, engine.tune(bits));
  }
  write_output(out.str());
  return ExitStatus::ok;
}

void define_info(CLI::App& command) {
  static EngineOptions engine;
  add_engine_options(command, engine);
  set_action(command, [] { return print_info(Engine(engine)); });
}

void define_speed(CLI::App& command) {
  static EngineOptions engine;
  static SpeedOptions options;
  add_engine_options(command, engine);
  command.add_option("--batch", options.batch, "Items in a batch (default: enough to reach the full rate)")
      ->check(CLI::Range(1, 1 << 24));
  command.add_option("--seconds", options.seconds, "Roughly how long to measure each operation (default: 1)")
      ->check(CLI::Range(0.0, 3600.0));
  command.add_option("NAME", options.names,
                     "Operations, or how their names start (default: all). " + speed_case_names());
  set_action(command, [] { return run_speed(Engine(engine), options); });
}

const Command kInfo("info", "Show the back ends and devices, why one is unusable, and what is chosen for a GPU",
                    define_info);
const Command kSpeed("speed", "Measure operations a second beside GMP and OpenSSL, and check the results",
                     define_speed);

}  // namespace
}  // namespace gpucrypt::cli
