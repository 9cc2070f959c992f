#include "base/processor.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <thread>

#include "gpucrypt/error.hpp"

namespace gpucrypt {
namespace {

// Version 2 has "QUOTA PERIOD" or "max PERIOD" in one file. Version 1 has two files, and -1 for no quota.
unsigned quota_in(const std::string& folder, bool version_2) {
  long quota = 0;
  long period = 0;
  if (version_2) {
    std::ifstream(folder + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<unsigned>((quota + period - 1) / period) : 0;
}

unsigned tighter(unsigned a, unsigned b) { return a == 0 || b == 0 ? std::max(a, b) : std::min(a, b); }

}  // namespace

SimdLevel supported_simd_level() {
#ifdef __x86_64__
  __builtin_cpu_init();  // an Engine may be made by a static constructor that runs before libgcc's
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2")) {
    return SimdLevel::portable;
  }
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl")) {
    return SimdLevel::avx2;
  }
  return __builtin_cpu_supports("avx512ifma") ? SimdLevel::ifma : SimdLevel::avx512;
#else
  return SimdLevel::portable;
#endif
}

SimdLevel simd_level() {
  const char* setting = secure_getenv("GPUCRYPT_CPU");
  const std::string_view cap = setting != nullptr ? setting : "";
  const SimdLevel supported = supported_simd_level();
  if (cap.empty() || cap == "avx512-ifma") return supported;
  if (cap == "avx512") return std::min(supported, SimdLevel::avx512);
  if (cap == "avx2") return std::min(supported, SimdLevel::avx2);
  if (cap == "portable") return SimdLevel::portable;
  throw Error(ErrorCode::invalid_argument,
              "GPUCRYPT_CPU is '" + std::string(cap) + "'; it may be portable, avx2, avx512 or avx512-ifma");
}

unsigned cgroup_processor_quota(const std::string& membership_file, const std::string& mount_point) {
  unsigned quota = 0;
  std::ifstream memberships(membership_file);
  for (std::string id, controllers, path; std::getline(memberships, id, ':') &&
                                          std::getline(memberships, controllers, ':') &&
                                          std::getline(memberships, path);) {
    const bool version_2 = controllers.empty();
    if (!version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string root = version_2 ? mount_point : mount_point + "/cpu";
    while (true) {
      quota = tighter(quota, quota_in(root + path, version_2));
      const std::size_t last_slash = path.rfind('/');
      if (last_slash == std::string::npos) break;
      path.resize(last_slash);
    }
  }
  return quota;
}

unsigned available_threads() {
  cpu_set_t allowed;
  const unsigned processors = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                  ? static_cast<unsigned>(CPU_COUNT(&allowed))
                                  : std::thread::hardware_concurrency();
  return std::max(1U, tighter(processors, cgroup_processor_quota("/proc/self/cgroup", "/sys/fs/cgroup")));
}

}  // namespace gpucrypt
