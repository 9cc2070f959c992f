// For tests that change or depend on the whole process: those that fork, exit, or break CUDA.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>

namespace gpucrypt::test {

/// Starts the current test again in a new process with these NAME=VALUE settings, and fails unless it passes there.
/// Returns true in that process and false in this one, so a test begins `if (!in_own_process()) return;`.
bool in_own_process(std::initializer_list<std::string> variables = {});

/// Whether this process runs under tests/emulator. It makes no CUDA call.
bool can_plant_faults();
/// Sets one of the emulator's variables from now on. An empty value removes the fault.
void plant(const std::string& variable, const std::string& value);
/// What the emulator has copied so far, to the devices or from them.
std::uint64_t bytes_copied(bool from_devices);

}  // namespace gpucrypt::test
