#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace gpucrypt::cli {

/// Writes to standard output with no buffer in between, which could keep a secret. Throws if that fails.
void write_output(std::string_view text);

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
