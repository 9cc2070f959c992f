// Where operations and hardware meet. A back end names no primitive: it has a runner for an operation, or has none.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <typeindex>

#include "base/watcher.hpp"

namespace gpucrypt {

/// Computes one operation on one back end. Any number of threads may call it at once.
template <class Op>
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  /// One group of at least one item, in the order of Op::place_of. If it throws, any result may be unfinished.
  virtual void run(const typename Op::Shape& shape, std::span<typename Op::Item> items) = 0;
};

/// A back end's runners, each a RunnerOf<Op>. It is filled before it is shared.
template <template <class> class RunnerOf>
class RunnerTable {
 public:
  template <class Op>
  void add(std::shared_ptr<RunnerOf<Op>> runner) {
    runners_[typeid(Op)] = std::move(runner);
  }

  /// Null if there is none.
  template <class Op>
  [[nodiscard]] RunnerOf<Op>* find() const {
    const auto found = runners_.find(typeid(Op));
    return found != runners_.end() ? static_cast<RunnerOf<Op>*>(found->second.get()) : nullptr;
  }

  /// As Runner::run, by the plain version if there is no runner.
  template <class Op>
  void run(std::span<typename Op::Item> group) const {
    const typename Op::Shape& shape = Op::shape_of(group);
    if (RunnerOf<Op>* runner = find<Op>()) return runner->run(shape, group);
    if (!is_watched()) return Op::reference(shape, group);
    for (std::size_t i = 0; i < group.size(); ++i) {
      poll_watcher();
      Op::reference(shape, group.subspan(i, 1));
    }
  }

 private:
  std::map<std::type_index, std::shared_ptr<void>> runners_;
};

/// The runners of the CPU. Backend::reference has none, and so runs every plain version.
using HostRunners = RunnerTable<Runner>;

}  // namespace gpucrypt
