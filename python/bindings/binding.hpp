// What every binding uses. The bindings are thin: the documented API is the Python code in ../gpucrypt.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

namespace gpucrypt::python {

namespace nb = nanobind;

/// One of these, at namespace scope, makes the module gpucrypt._native.NAME.
struct Binding {
  Binding(const char* name, void (*fill)(nb::module_& module));
};

/// Runs `work`, which must not touch Python, without the GIL. A signal's handler may end it with an exception, as
/// Ctrl-C's does, and so may `progress`. That is None, or is called with what report_progress() says.
void run_without_gil(const std::function<void()>& work, nb::handle progress = {});

/// The same for work with a result.
template <class Work>
auto without_gil(const Work& work, nb::handle progress = {}) {
  std::optional<std::invoke_result_t<Work>> result;
  run_without_gil([&] { result.emplace(work()); }, progress);
  return std::move(result.value());  // NOLINT(bugprone-unchecked-optional-access): or the work has thrown
}

/// A member function to bind, that runs without the GIL.
template <class Value, class Object, class... Arguments>
auto released(Value (Object::*function)(Arguments...) const) {
  return [function](const Object& object, Arguments... arguments) {
    return without_gil([&] { return (object.*function)(arguments...); });
  };
}

/// Ends other threads' calls with SystemExit, waits for them, and refuses their later ones. Otherwise a daemon thread
/// would go on computing while the process takes its libraries down.
void stop_other_threads();

/// gpucrypt.DeviceError.
nb::handle device_error();

}  // namespace gpucrypt::python
