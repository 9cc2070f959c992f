// Faults planted through the environment or ptxrun_plant: failing and slow calls, flipped bits, hangs, little memory.
#include <dlfcn.h>

#include "runtime.hpp"

namespace ptxrun {
namespace {

// `n`, `n-m` or `n+`: which occurrences a fault strikes. By default, none.
class Occurrences {
 public:
  Occurrences() = default;
  Occurrences(const char* variable, const std::string& text) {
    size_t dash = text.find('-');
    bool open = text.ends_with('+');
    first_ = parse_number(variable, text.substr(0, open ? text.size() - 1 : dash), 1);
    last_ = open ? ~0ull : dash == std::string::npos ? first_ : parse_number(variable, text.substr(dash + 1), first_);
  }

  bool strikes_next() {
    seen_++;
    return seen_ >= first_ && seen_ <= last_;
  }

 private:
  u64 first_ = 0, last_ = 0, seen_ = 0;
};

// The C++ overloads of cudaMallocHost arrive as cudaHostAlloc.
std::string canonical(const std::string& call) { return call == "cudaMallocHost" ? "cudaHostAlloc" : call; }

bool is_call(const std::string& name) {
  return (name.starts_with("cuda") && dlsym(RTLD_DEFAULT, name.c_str())) || is_driver_call(name);
}

cudaError_t usual_failure(const std::string& call) {
  for (const char* word : {"Malloc", "Alloc", "Create", "Register", "Retain"})
    if (call.find(word) != std::string::npos) return cudaErrorMemoryAllocation;
  return call == "cudaGetDeviceCount" ? cudaErrorNoDevice : cudaErrorLaunchFailure;
}

// The errors of a running kernel. After most of them, driver_types.h says, "the process must be terminated".
bool is_sticky(cudaError_t code) {
  return std::set{cudaErrorECCUncorrectable,
                  cudaErrorContained,
                  cudaErrorIllegalAddress,
                  cudaErrorLaunchTimeout,
                  cudaErrorAssert,
                  cudaErrorHardwareStackError,
                  cudaErrorIllegalInstruction,
                  cudaErrorMisalignedAddress,
                  cudaErrorInvalidAddressSpace,
                  cudaErrorInvalidPc,
                  cudaErrorLaunchFailure,
                  cudaErrorTensorMemoryLeak}
      .contains(code);
}

struct Failure {
  std::string call;
  Occurrences when;
  cudaError_t code;
};

std::vector<Failure> parse_failures(const char* variable, const std::string& text) {
  std::vector<Failure> failures;
  for (const std::string& rule : split(text, ',')) {
    auto parts = split(rule, ':');
    if (parts.size() < 2 || parts.size() > 3 || !is_call(parts[0]))
      fatal(format("%s must name a call and a count, as in cudaMalloc:2", variable));
    auto code = parts.size() == 3 ? cudaError_t(parse_number(variable, parts[2], 1, 999)) : usual_failure(parts[0]);
    failures.push_back({canonical(parts[0]), {variable, parts[1]}, code});
  }
  return failures;
}

std::map<std::string, u64> parse_delays(const char* variable, const std::string& text) {
  std::map<std::string, u64> delays;
  for (const std::string& rule : split(text, ',')) {
    auto parts = split(rule, ':');
    if (parts.size() != 2 || !is_call(parts[0]))
      fatal(format("%s must name a call and milliseconds, as in cudaSetDevice:300", variable));
    delays[canonical(parts[0])] = parse_number(variable, parts[1], 0);
  }
  return delays;
}

struct Flip {
  Occurrences when;
  u64 bit = 0;
};

Flip parse_flip(const char* variable, const std::string& text) {
  if (text.empty()) return {};
  size_t colon = text.find(':');
  return {{variable, text.substr(0, colon)},
          colon == std::string::npos ? 0 : parse_number(variable, text.substr(colon + 1), 0)};
}

struct Faults {
  std::vector<Failure> failures;
  std::map<std::string, u64> delays;
  Flip download, upload;
  Occurrences hangs;
  std::optional<int> only_device;
  size_t memory = 0;

  Faults() {
    for (const char* variable : {"PTXRUN_FAIL", "PTXRUN_DELAY", "PTXRUN_FLIP", "PTXRUN_FLIP_UPLOAD", "PTXRUN_HANG",
                                 "PTXRUN_FAULTY_DEVICE", "PTXRUN_MEMORY_MB"})
      plant(variable, text_setting(variable));
  }

  void plant(const char* variable, const std::string& text) {
    std::string_view name = variable;
    if (name == "PTXRUN_FAIL") {
      failures = parse_failures(variable, text);
    } else if (name == "PTXRUN_DELAY") {
      delays = parse_delays(variable, text);
    } else if (name == "PTXRUN_FLIP") {
      download = parse_flip(variable, text);
    } else if (name == "PTXRUN_FLIP_UPLOAD") {
      upload = parse_flip(variable, text);
    } else if (name == "PTXRUN_HANG") {
      hangs = text.empty() ? Occurrences() : Occurrences(variable, text);
      end_hangs();
    } else if (name == "PTXRUN_FAULTY_DEVICE") {
      only_device.reset();
      if (!text.empty()) only_device = parse_number(variable, text, 0, std::max(settings().devices, 1) - 1);
    } else if (name == "PTXRUN_MEMORY_MB") {
      memory = (text.empty() ? 4096 : parse_number(variable, text, 1)) << 20;
    } else {
      fatal(format("ptxrun_plant: %s is not a fault that can be planted", variable));
    }
  }

  bool reach(int device) const { return only_device.value_or(device) == device; }
};
Faults& faults() { return immortal<Faults>(); }

}  // namespace

u64 planted_delay_ms(const char* call) {
  auto found = faults().delays.find(canonical(call));
  return found == faults().delays.end() ? 0 : found->second;
}

void throw_planted_failure(const char* call, int index) {
  if (!faults().reach(index)) return;
  cudaError_t code = cudaSuccess;
  for (Failure& failure : faults().failures)
    if (failure.call == canonical(call) && failure.when.strikes_next()) code = failure.code;
  if (code == cudaSuccess) return;
  if (is_sticky(code) && !device(index).sticky) device(index).sticky = code;
  throw Error{code, "failure injected by PTXRUN_FAIL"};
}

std::optional<u64> planted_flip(Direction direction, int device) {
  Flip& flip = direction == Direction::download ? faults().download : faults().upload;
  return faults().reach(device) && flip.when.strikes_next() ? std::optional(flip.bit) : std::nullopt;
}

bool planted_hang(int device) { return faults().reach(device) && faults().hangs.strikes_next(); }

size_t device_memory_bytes() { return faults().memory; }

}  // namespace ptxrun

// Sets one fault variable from now on. Its counts start again, and an empty value removes the fault.
extern "C" void ptxrun_plant(const char* variable, const char* value) {
  if (auto lock = ptxrun::lock_unless_forked()) ptxrun::faults().plant(variable, value ? value : "");
}
