// gpucrypt._native: the engine, the exceptions, and a submodule for each Binding.
#include <chrono>
#include <exception>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "gpucrypt/engine.hpp"
#include "gpucrypt/error.hpp"
#include "python/bindings/items.hpp"

namespace gpucrypt::python {
namespace {

using Fields = nb::typed<nb::dict, nb::str, nb::any>;

auto& all_bindings() {
  static std::map<std::string, void (*)(nb::module_&)> bindings;
  return bindings;
}

nb::handle exception_type(ErrorCode code) {
  switch (code) {
    case ErrorCode::backend_unavailable:
    case ErrorCode::device_failure:
      return device_error();
    case ErrorCode::overflow:
      return PyExc_OverflowError;
    case ErrorCode::division_by_zero:
      return PyExc_ZeroDivisionError;
    case ErrorCode::io:
      return PyExc_OSError;
    case ErrorCode::crypto_failure:
    case ErrorCode::queue_closed:
      return PyExc_RuntimeError;
    default:
      return PyExc_ValueError;
  }
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    PyErr_Format(exception_type(error.code()).ptr(), "%s", error.what());  // which mends bad UTF-8
  } catch (const std::length_error&) {
    PyErr_NoMemory();
  }
}

Fields info_of(const Engine& engine) {
  using namespace nb::literals;
  const nb::handle dict(reinterpret_cast<PyObject*>(&PyDict_Type));
  const EngineInfo info = without_gil([&] { return engine.info(); });
  nb::list devices;
  for (const DeviceInfo& device : info.devices) {
    devices.append(dict("index"_a = device.index, "name"_a = device.name,
                        "compute_capability"_a = device.compute_capability, "memory_bytes"_a = device.memory_bytes,
                        "problem"_a = device.problem));
  }
  return nb::borrow<nb::dict>(dict("threads"_a = info.threads, "cpu_path"_a = info.cpu_path,
                                   "cpu_note"_a = info.cpu_note, "devices"_a = devices,
                                   "cuda_problem"_a = info.cuda_problem));
}

Fields counters_of(const Engine& engine) {
  const Counters counters = without_gil([&] { return engine.counters(); });
  nb::dict fields;
  fields["cuda_items"] = counters.cuda_items;
  fields["cpu_items"] = counters.cpu_items;
  fields["reference_items"] = counters.reference_items;
  fields["gmp_items"] = counters.gmp_items;
  fields["cuda_failures"] = counters.cuda_failures;
  fields["faults"] = counters.faults;
  fields["cuda_kernel_seconds"] = counters.cuda_kernel_seconds;
  return fields;
}

void bind_engine(nb::module_& module) {
  nb::enum_<Backend>(module, "Backend")
      .value("automatic", Backend::automatic)
      .value("cuda", Backend::cuda)
      .value("cpu", Backend::cpu)
      .value("reference", Backend::reference);
  nb::class_<Engine>(module, "Engine")
      .def("__init__",
           [](Engine* engine, Backend backend, const std::vector<int>& devices, unsigned threads,
              std::size_t device_memory_limit, bool self_tuning, std::int64_t device_timeout_ms) {
             new (engine) Engine({.backend = backend,
                                  .devices = devices,
                                  .threads = threads,
                                  .device_memory_limit = device_memory_limit,
                                  .self_tuning = self_tuning,
                                  .device_timeout = std::chrono::milliseconds(device_timeout_ms)});
           })
      .def("info", &info_of)
      .def("counters", &counters_of);
}

}  // namespace

Binding::Binding(const char* name, void (*fill)(nb::module_&)) { all_bindings()[name] = fill; }

nb::handle device_error() {
  static const nb::handle type = PyErr_NewExceptionWithDoc(
      "gpucrypt._native.DeviceError", "The GPU that was asked for cannot run, or hardware has failed.",
      PyExc_RuntimeError, nullptr);
  return type;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_native, module) {
  nb::set_leak_warnings(false);  // a daemon thread's objects are never freed
  nb::register_exception_translator(translate);
  module.attr("DeviceError") = device_error();
  module.def("version", &version);
  module.def("stop_other_threads", &stop_other_threads);
  bind_engine(module);
  bind_items(module);
  for (const auto& [name, fill] : all_bindings()) {
    nb::module_ submodule = module.def_submodule(name.c_str());
    fill(submodule);
  }
}

}  // namespace gpucrypt::python
