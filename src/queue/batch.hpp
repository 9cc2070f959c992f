// A batch that has left the backlog: computing it, and handing over its results.
#pragma once

#include <optional>

#include "queue/backlog.hpp"

namespace gpucrypt::detail {

/// What one batch call gave. Its results are secret.
class Computed {
 public:
  /// Computes the entries, and lets go of their requests, which may free a key on a device.
  Computed(const Engine& engine, Entries& batch) noexcept;

  [[nodiscard]] Result result(std::size_t item, const Entry& entry) const noexcept;
  /// And wipes the results.
  void hand_over(Entries batch) noexcept;

 private:
  Outputs outputs_;
  std::optional<Result> failure_;  // of the whole call
};

}  // namespace gpucrypt::detail
