// `gpucrypt info`.
#include <array>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/commands/command.hpp"

namespace gpucrypt::cli {
namespace {

constexpr std::array<std::size_t, 3> kTunedBits = {1024, 1536, 2048};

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
    for (const std::size_t bits : kTunedBits) print_tuning(out, bits, engine.tune(bits));
  }
  write_output(out.str());
  return ExitStatus::ok;
}

nlohmann::ordered_json tuning_json(std::size_t bits, const Tuning& tuning) {
  auto kernels = nlohmann::ordered_json::array();
  for (const KernelChoice& choice : tuning.kernels) {
    kernels.push_back({{"from_items", choice.from_items},
                       {"shared_modulus", choice.shared_modulus},
                       {"kernel", choice.kernel},
                       {"threads_per_item", choice.threads_per_item},
                       {"threads_per_block", choice.threads_per_block},
                       {"items_per_launch", choice.items_per_launch}});
  }
  return {{"modulus_bits", bits},
          {"why_not_measured", tuning.why_not_measured},
          {"cuda_from_items", tuning.cuda_from_items},
          {"kernels", kernels}};
}

ExitStatus print_info_json(const Engine& engine) {
  const EngineInfo info = engine.info();
  auto devices = nlohmann::ordered_json::array();
  for (const DeviceInfo& device : info.devices) {
    devices.push_back({{"index", device.index},
                       {"name", device.name},
                       {"compute_capability", device.compute_capability},
                       {"multiprocessors", device.multiprocessors},
                       {"memory_bytes", device.memory_bytes},
                       {"shared_bytes_per_block", device.shared_bytes_per_block},
                       {"problem", device.problem}});
  }
  auto tunings = nlohmann::ordered_json::array();
  if (info.cuda_problem.empty()) {
    for (const std::size_t bits : kTunedBits) tunings.push_back(tuning_json(bits, engine.tune(bits)));
  }
  write_report({{"cpu", {{"path", info.cpu_path}, {"threads", info.threads}, {"note", info.cpu_note}}},
                {"cuda",
                 {{"usable", info.cuda_problem.empty()},
                  {"problem", info.cuda_problem},
                  {"devices", devices},
                  {"tuning", tunings}}}});
  return ExitStatus::ok;
}

void define_info(CLI::App& command) {
  static EngineOptions engine;
  static bool json = false;
  add_engine_options(command, engine);
  command.add_flag("--json", json, "Print JSON");
  set_action(command, [] { return json ? print_info_json(Engine(engine)) : print_info(Engine(engine)); });
}

const Command kInfoCommand("info", "Show the back ends and devices, why one is unusable, and what is chosen for a GPU",
                           define_info);

}  // namespace
}  // namespace gpucrypt::cli
