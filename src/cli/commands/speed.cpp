// `gpucrypt speed`.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <iomanip>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "cli/commands/command.hpp"
#include "speed/measure.hpp"

namespace gpucrypt::cli {
namespace {

using speed::Measurement;
using speed::PeerRate;

struct SpeedOptions : speed::MeasureOptions {
  std::vector<std::string> names;
  bool json = false;
};

// So that 512 comes before 1024.
struct NaturalOrder {
  bool operator()(const std::string& a, const std::string& b) const { return strverscmp(a.c_str(), b.c_str()) < 0; }
};
using Cases = std::map<std::string, speed::MakeTrial, NaturalOrder>;

Cases all_cases() {
  Cases all;
  for (const std::size_t bits : {512, 1024, 1536, 2048, 3072, 4096, 8192}) {
    all["modexp" + std::to_string(bits)] = speed::power_trial(bits);
  }
  // Every RSA operation at 2048 bits, and signing at the other usual sizes.
  for (const std::size_t bits : {1024, 2048, 3072, 4096}) {
    for (const speed::RsaTrialKind& kind : speed::rsa_trials(bits)) {
      if (bits != 2048 && kind.name != "sign") continue;
      if (kind.name == "sign-key-per-item") continue;  // loading a GPU's worth of keys takes too long for this table
      all["rsa" + std::to_string(bits) + "-" + kind.name] = kind.make;
    }
  }
  for (const speed::NtruTrialKind& kind : speed::ntru_trials()) {
    if (kind.in_speed) all[kind.name] = kind.make;
  }
  for (const speed::MlKemTrialKind& kind : speed::mlkem_trials()) {
    if (kind.in_speed) all[kind.name] = kind.make;
  }
  return all;
}

const Cases& cases() {
  static const Cases by_name = all_cases();
  return by_name;
}

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : cases()) names.push_back(entry.first);
  return names;
}

std::string speed_case_names() {
  std::string names = "The operations are:";
  for (const std::string& name : case_names()) names += " " + name;
  return names;
}

using Selection = std::vector<const Cases::value_type*>;

// A full name picks that case alone, even if other names start with it.
Selection select_cases(const std::vector<std::string>& names) {
  Selection selected;
  for (const std::string& wanted : names.empty() ? std::vector<std::string>{""} : names) {
    const std::size_t before = selected.size();
    for (const auto& entry : cases()) {
      if (cases().contains(wanted) ? entry.first == wanted : entry.first.starts_with(wanted))
        selected.push_back(&entry);
    }
    if (selected.size() == before)
      throw std::invalid_argument("there is no operation '" + wanted + "'. " + speed_case_names());
  }
  return selected;
}

std::string with_decimals(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::string rate_text(double rate) { return rate < 100 ? with_decimals(rate, 1) : with_commas(rate); }

struct SpeedRow {
  std::string operation{};
  std::string backend{};
  std::string batch{};
  std::string rate{};
  std::string peer{};
  std::string peer_rate{};
  std::string ratio{};
};

void print(const SpeedRow& row, std::size_t name_width) {
  std::ostringstream out;
  out << std::left << std::setw(static_cast<int>(name_width + 2)) << row.operation << std::setw(9) << row.backend
      << std::right << std::setw(9) << row.batch << std::setw(13) << row.rate << "   " << std::left << std::setw(12)
      << row.peer << std::right << std::setw(11) << row.peer_rate << std::setw(9) << row.ratio;
  const std::string text = out.str();
  write_output(text.substr(0, text.find_last_not_of(' ') + 1) + '\n');
}

void print(const std::string& name, const Measurement& measured, std::size_t name_width) {
  SpeedRow row{name, measured.backend, with_commas(static_cast<double>(measured.batch)),
               measured.right ? rate_text(measured.rate) : "WRONG"};
  if (measured.peers.empty()) print(row, name_width);
  for (const PeerRate& peer : measured.peers) {
    row.peer = peer.name;
    row.peer_rate = rate_text(peer.rate);
    row.ratio = with_decimals(peer.ratio, 2);
    print(std::exchange(row, {}), name_width);
  }
  if (measured.kernel_rate > 0) print({.backend = "kernels", .rate = rate_text(measured.kernel_rate)}, name_width);
}

bool print_speed_table(const Engine& engine, const Selection& selected, const SpeedOptions& options) {
  const EngineInfo info = engine.info();
  std::string machine = "CPU: " + info.cpu_path + ", " + std::to_string(info.threads) +
                        (info.threads == 1 ? " thread" : " threads") + ", for the peers too\n";
  for (const DeviceInfo& device : info.devices)
    machine += "GPU " + std::to_string(device.index) + ": " + device.name + '\n';
  write_output(machine + '\n');

  const SpeedRow heading{"operation", "back end", "batch", "per second", "peer", "per second", "ratio"};
  std::size_t name_width = heading.operation.size();
  for (const auto* entry : selected) name_width = std::max(name_width, entry->first.size());
  print(heading, name_width);

  bool all_right = true;
  for (const auto* entry : selected) {
    const Measurement measured = measure(engine, entry->second, options);
    print(entry->first, measured, name_width);
    all_right &= measured.right;
  }
  write_output(all_right ? "\nResults checked: all right.\n" : "\nResults checked: SOME ARE WRONG.\n");
  return all_right;
}

bool print_speed_json(const Engine& engine, const Selection& selected, const SpeedOptions& options) {
  using nlohmann::ordered_json;
  const EngineInfo info = engine.info();
  auto devices = ordered_json::array();
  for (const DeviceInfo& device : info.devices) devices.push_back({{"index", device.index}, {"name", device.name}});
  bool all_right = true;
  auto operations = ordered_json::array();
  for (const auto* entry : selected) {
    const Measurement measured = measure(engine, entry->second, options);
    auto peers = ordered_json::array();
    for (const PeerRate& peer : measured.peers) {
      peers.push_back({{"name", peer.name}, {"per_second", peer.rate}, {"ratio", peer.ratio}});
    }
    operations.push_back(
        {{"name", entry->first},
         {"backend", measured.backend},
         {"batch", measured.batch},
         {"right", measured.right},
         {"per_second", measured.right ? ordered_json(measured.rate) : ordered_json()},
         {"kernels_per_second", measured.kernel_rate > 0 ? ordered_json(measured.kernel_rate) : ordered_json()},
         {"peers", peers}});
    all_right &= measured.right;
  }
  write_report({{"cpu", {{"path", info.cpu_path}, {"threads", info.threads}}},
                {"devices", devices},
                {"operations", operations},
                {"right", all_right}});
  return all_right;
}

ExitStatus run_speed(const Engine& engine, const SpeedOptions& options) {
  const Selection selected = select_cases(options.names);
  if (const EngineInfo info = engine.info(); engine.options().backend == Backend::cuda && !info.cuda_problem.empty()) {
    throw std::runtime_error("the cuda back end cannot run: " + info.cuda_problem);
  }
  const bool all_right = (options.json ? print_speed_json : print_speed_table)(engine, selected, options);
  return all_right ? ExitStatus::ok : ExitStatus::item_failed;
}

double parse_seconds(const std::string& text) {
  char* end = nullptr;
  const double seconds = std::strtod(text.c_str(), &end);
  if (!text.empty() && *end == 0 && seconds >= 0 && seconds <= 3600) return seconds;  // NaN is in no range
  throw CLI::ValidationError("--seconds", "'" + text + "' is not a number from 0 to 3600");
}

void define_speed(CLI::App& command) {
  static EngineOptions engine;
  static SpeedOptions options;
  add_engine_options(command, engine);
  add_number(
      command, "--batch", 1, 1 << 24, [](std::uint64_t items) { options.batch = items; },
      "Items in a batch (default: enough to reach the full rate)");
  command
      .add_option_function<std::string>(
          "--seconds", [](const std::string& text) { options.seconds = parse_seconds(text); },
          "Roughly how long to measure each operation (default: 1)")
      ->type_name("SECONDS");
  command.add_flag("--json", options.json, "Print JSON");
  command.add_option("NAME", options.names, "Operations, or how their names start (default: all)")
      ->type_name(choices(case_names()));
  set_action(command, [] { return run_speed(Engine(engine), options); });
}

const Command kSpeedCommand("speed", "Measure operations a second beside GMP and OpenSSL, and check the results",
                            define_speed);

}  // namespace
}  // namespace gpucrypt::cli
