#include <gmp.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>

#include "cli/commands/command.hpp"

namespace gpucrypt::cli {
namespace {

constexpr std::string_view kOutOfMemory = "gpucrypt: out of memory\n";

// GMP cannot go on after an allocation has failed. By itself it would abort.
void* gmp_memory_or_exit(void* memory) {
  if (memory != nullptr) return memory;
  write_error(kOutOfMemory);
  _exit(static_cast<int>(ExitStatus::call_failed));
}

ExitStatus run_tool(int argc, char** argv) {
  mp_set_memory_functions(
      [](std::size_t size) { return gmp_memory_or_exit(std::malloc(size)); },
      [](void* old, std::size_t /*old_size*/, std::size_t size) { return gmp_memory_or_exit(std::realloc(old, size)); },
      nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on file sizes is reported like a full disk
  try {
    return run_command(argc, argv);
  } catch (const std::bad_alloc&) {
    write_error(kOutOfMemory);
  } catch (const std::exception& error) {
    for (const char* text : {"gpucrypt: ", error.what(), "\n"}) write_error(text);
  }
  return ExitStatus::call_failed;
}

}  // namespace
}  // namespace gpucrypt::cli

int main(int argc, char** argv) { return static_cast<int>(gpucrypt::cli::run_tool(argc, argv)); }
