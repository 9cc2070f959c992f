// `gpucrypt speed`. Its rows come from the files named *_speed.cpp.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cli/exit_status.hpp"
#include "gpucrypt/engine.hpp"

namespace gpucrypt::cli {

/// Another library that does the same operation.
struct Peer {
  std::string name;
  /// Called once for each thread, outside the timing. What it returns computes one of the trial's items.
  std::function<std::function<void(std::size_t item)>()> make_worker;
  /// More than 1 if a worker computes that many items at once, from the given one on.
  std::size_t items_per_call = 1;
};

/// A batch of one operation, with its inputs ready.
class Trial {
 public:
  Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  /// What is timed: one call of the public API.
  virtual void run() = 0;
  /// Whether the last run's result for this item is right, by an independent judge.
  [[nodiscard]] virtual bool is_right(std::size_t item) const = 0;
  [[nodiscard]] virtual std::vector<Peer> peers() const { return {}; }
};

/// An object of this type at namespace scope adds a row.
struct SpeedCase {
  using MakeTrial = std::function<std::unique_ptr<Trial>(const Engine& engine, std::size_t items)>;
  SpeedCase(std::string name, MakeTrial make_trial);
};

struct SpeedOptions {
  std::vector<std::string> names;
  std::size_t batch = 0;  ///< 0 to find one
  double seconds = 1;
};

std::string speed_case_names();

/// Prints the table. ExitStatus::item_failed means that a result was wrong.
ExitStatus run_speed(const Engine& engine, const SpeedOptions& options);

}  // namespace gpucrypt::cli
