// What the host's processors offer this process.
#pragma once

#include <cstdint>
#include <string>

namespace gpucrypt {

/// Each level includes those before it. A file named *_avx2.cpp, *_avx512.cpp or *_ifma.cpp is compiled for that level
/// (cmake/library.cmake), and may be called only where simd_level() reaches it.
enum class SimdLevel : std::uint8_t {
  portable,
  avx2,    ///< with FMA and BMI2
  avx512,  ///< F, BW, DQ and VL
  ifma,
};

/// What the processor and the operating system support.
SimdLevel supported_simd_level();
/// The same, capped by GPUCRYPT_CPU (portable, avx2, avx512 or avx512-ifma). Throws if that holds anything else.
SimdLevel simd_level();

/// The threads that the affinity mask and the cgroup's CPU quota allow.
unsigned available_threads();
/// The tightest quota on the process's cgroup or an ancestor, in whole processors rounded up; 0 if there is none.
unsigned cgroup_processor_quota(const std::string& membership_file, const std::string& mount_point);

}  // namespace gpucrypt
