// What the tool prints and returns.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gpucrypt::cli {

enum class ExitStatus : std::uint8_t {
  ok = 0,
  item_failed = 1,
  /// Also what any exception leads to.
  call_failed = 2,
};

/// Writes all of the text, also to a pipe that does not block. False, with errno set, if that fails.
bool write_all(int descriptor, std::string_view text) noexcept;

/// Writes to standard output with no buffer in between, which could keep a secret. Throws if that fails.
void write_output(std::string_view text);
/// Writes to standard error, and needs no memory.
void write_error(std::string_view text) noexcept;

/// Such as "12,345".
std::string with_commas(double value);

/// A line on standard error that tells how far long work has come. It shows only on a terminal.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { hide(); }

  void show(std::size_t items_done, std::optional<double> fraction_done);
  /// Call it before writing anything else.
  void hide();

 private:
  bool on_terminal_;
  bool visible_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace gpucrypt::cli
