#include "cli/speed.hpp"

#include <algorithm>
#include <cstring>
#include <iomanip>
#include <map>
#include <sstream>
#include <stdexcept>
#include <utility>

#include "cli/output.hpp"

namespace gpucrypt::cli {
namespace {

using speed::Measurement;
using speed::PeerRate;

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
  return all;
}

const Cases& cases() {
  static const Cases by_name = all_cases();
  return by_name;
}

// A full name picks that case alone, even if other names start with it.
std::vector<const Cases::value_type*> select(const std::vector<std::string>& names) {
  std::vector<const Cases::value_type*> selected;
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

struct Row {
  std::string operation{};
  std::string backend{};
  std::string batch{};
  std::string rate{};
  std::string peer{};
  std::string peer_rate{};
  std::string ratio{};
};

void print(const Row& row, std::size_t name_width) {
  std::ostringstream out;
  out << std::left << std::setw(static_cast<int>(name_width + 2)) << row.operation << std::setw(9) << row.backend
      << std::right << std::setw(9) << row.batch << std::setw(13) << row.rate << "   " << std::left << std::setw(12)
      << row.peer << std::right << std::setw(11) << row.peer_rate << std::setw(9) << row.ratio;
  const std::string text = out.str();
  write_output(text.substr(0, text.find_last_not_of(' ') + 1) + '\n');
}

void print(const std::string& name, const Measurement& measured, std::size_t name_width) {
  Row row{name, measured.backend, with_commas(static_cast<double>(measured.batch)),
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

}  // namespace

std::string speed_case_names() {
  std::string names = "The operations are:";
  for (const auto& entry : cases()) names += " " + entry.first;
  return names;
}

ExitStatus run_speed(const Engine& engine, const SpeedOptions& options) {
  const auto selected = select(options.names);
  const EngineInfo info = engine.info();
  if (engine.options().backend == Backend::cuda && !info.cuda_problem.empty()) {
    throw std::runtime_error("the cuda back end cannot run: " + info.cuda_problem);
  }
  std::string machine = "CPU: " + info.cpu_path + ", " + std::to_string(info.threads) +
                        (info.threads == 1 ? " thread" : " threads") + ", for the peers too\n";
  for (const DeviceInfo& device : info.devices)
    machine += "GPU " + std::to_string(device.index) + ": " + device.name + '\n';
  write_output(machine + '\n');

  const Row heading{"operation", "back end", "batch", "per second", "peer", "per second", "ratio"};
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
  return all_right ? ExitStatus::ok : ExitStatus::item_failed;
}

}  // namespace gpucrypt::cli
