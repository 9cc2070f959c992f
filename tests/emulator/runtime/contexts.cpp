// Contexts, each thread's stack of them, and the part of the driver API that manages them.
// Follows "Interactions with the CUDA Driver API" in the runtime manual.
#include <cuda.h>

#include <deque>

#include "runtime.hpp"

namespace ptxrun {
namespace {

// The driver's errors have the numbers of the runtime's, but not always their names.
constexpr auto kInvalidContext = cudaError_t(CUDA_ERROR_INVALID_CONTEXT);

// Not a vector: static and thread-local destructors may still make calls.
thread_local Context* context_stack[32];
thread_local size_t context_depth = 0;
thread_local int chosen_device = 0;

// None is ever removed, so a stale handle stays recognisable.
auto& contexts() { return immortal<std::deque<Context>>(); }

Context* top_context() { return context_depth ? context_stack[context_depth - 1] : nullptr; }

void push_context(Context& context) {
  if (context_depth == std::size(context_stack)) fatal("too many contexts are pushed on one thread");
  context_stack[context_depth++] = &context;
}

void replace_top_context(Context& context) {
  if (context_depth) context_depth--;
  push_context(context);
}

Context& primary_context(int index) {
  check_ordinal(index);
  for (Context& context : contexts())
    if (context.is_primary && context.device == index) return context;
  return contexts().emplace_back(Context{.device = index, .is_primary = true});
}

Context& initialise(Context& context) {
  if (context.is_primary) context.active = context.retained_by_runtime = true;
  return context;
}

void tear_down(Context& context) {
  wait_while_hung(context.device);
  synchronize_context(context);
  release_streams(context);
  forget_module_state(context);
  release_memory(context);
  context.active = context.retained_by_runtime = false;
  context.flags = 0;
}

Context& find_context(CUcontext handle) {
  for (Context& context : contexts())
    if (CUcontext(&context) == handle && (context.active || context.is_primary)) return context;
  throw Error{kInvalidContext, "not a live context"};
}

#define DRIVER_API(name, ...) CUresult(api(name, Needs::driver, [&] { __VA_ARGS__; }))

namespace driver {

CUresult init(unsigned flags) { return DRIVER_API("cuInit", require(flags == 0, "unknown flags"); check_ordinal(0)); }

CUresult get(CUdevice* result, int index) {
  return DRIVER_API("cuDeviceGet", check_ordinal(index); out(result) = index);
}

CUresult retain_primary(CUcontext* result, CUdevice index) {
  auto retain = [&] {
    Context& context = primary_context(index);
    out(result) = CUcontext(&context);
    context.active = true;
    context.retains++;
  };
  return CUresult(api("cuDevicePrimaryCtxRetain", Needs::driver, retain, index));
}

CUresult release_primary(CUdevice index) {
  auto release = [&] {
    Context& context = primary_context(index);
    require(context.retains > 0, "the primary context has not been retained", kInvalidContext);
    if (--context.retains == 0 && !context.retained_by_runtime) tear_down(context);
  };
  return CUresult(api("cuDevicePrimaryCtxRelease", Needs::driver, release, index));
}

CUresult primary_state(CUdevice index, unsigned* flags, int* active) {
  return DRIVER_API("cuDevicePrimaryCtxGetState", out(flags) = primary_context(index).flags;
                    out(active) = primary_context(index).active);
}

CUresult create(CUcontext* result, unsigned flags, CUdevice index) {
  auto make = [&] {
    check_ordinal(index);
    out(result) = CUcontext(&contexts().emplace_back(Context{index, false, true, flags}));
    push_context(contexts().back());
  };
  return CUresult(api("cuCtxCreate", Needs::driver, make, index));
}

CUresult create_v3(CUcontext* result, CUexecAffinityParam*, int count, unsigned flags, CUdevice index) {
  if (count != 0) fatal("cuCtxCreate: affinity is not implemented");
  return create(result, flags, index);
}

CUresult create_v4(CUcontext* result, CUctxCreateParams* parameters, unsigned flags, CUdevice index) {
  if (parameters) fatal("cuCtxCreate: parameters are not implemented");
  return create(result, flags, index);
}

CUresult destroy(CUcontext handle) {
  return DRIVER_API("cuCtxDestroy", {
    Context& context = find_context(handle);
    require(!context.is_primary, "a primary context cannot be destroyed", kInvalidContext);
    tear_down(context);
    if (top_context() == &context) context_depth--;
  });
}

CUresult push(CUcontext handle) { return DRIVER_API("cuCtxPushCurrent", push_context(find_context(handle))); }

CUresult pop(CUcontext* result) {
  return DRIVER_API("cuCtxPopCurrent", {
    require(context_depth > 0, "no context is current", kInvalidContext);
    if (result) *result = CUcontext(top_context());
    context_depth--;
  });
}

CUresult get_current(CUcontext* result) {
  return DRIVER_API("cuCtxGetCurrent", out(result) = CUcontext(top_context()));
}

CUresult set_current(CUcontext handle) {
  return DRIVER_API("cuCtxSetCurrent", {
    if (handle) {
      replace_top_context(find_context(handle));
    } else if (context_depth) {
      context_depth--;
    }
  });
}

CUresult get_device_v2(CUdevice* result, CUcontext handle) {
  return DRIVER_API("cuCtxGetDevice", {
    const Context* context = handle ? &find_context(handle) : top_context();
    require(context, "", kInvalidContext);
    require(context->active, "", cudaErrorContextIsDestroyed);
    out(result) = context->device;
  });
}

CUresult get_device(CUdevice* result) { return get_device_v2(result, nullptr); }

struct EntryPoint {
  std::string_view name;
  unsigned since;  // as in cudaTypedefs.h
  void* function;
};

// A later form of a call comes before an earlier one.
const EntryPoint kEntryPoints[] = {
    {"cuInit", 2000, (void*)init},
    {"cuDeviceGet", 2000, (void*)get},
    {"cuDevicePrimaryCtxRetain", 7000, (void*)retain_primary},
    {"cuDevicePrimaryCtxRelease", 7000, (void*)release_primary},
    {"cuDevicePrimaryCtxGetState", 7000, (void*)primary_state},
    {"cuCtxCreate", 12050, (void*)create_v4},
    {"cuCtxCreate", 11040, (void*)create_v3},
    {"cuCtxCreate", 3020, (void*)create},
    {"cuCtxDestroy", 4000, (void*)destroy},
    {"cuCtxPushCurrent", 4000, (void*)push},
    {"cuCtxPopCurrent", 4000, (void*)pop},
    {"cuCtxGetCurrent", 4000, (void*)get_current},
    {"cuCtxSetCurrent", 4000, (void*)set_current},
    {"cuCtxGetDevice", 13000, (void*)get_device_v2},
    {"cuCtxGetDevice", 2000, (void*)get_device},
};

void look_up(const char* name, void** function, unsigned version, u64 flags, cudaDriverEntryPointQueryResult* status) {
  require(name, "null name");
  require(flags <= cudaEnablePerThreadDefaultStream, "unknown flags");
  require(version <= CUDART_VERSION, "the version is later than the driver's");
  check_ordinal(0);
  auto found =
      std::ranges::find_if(kEntryPoints, [&](auto& entry) { return entry.name == name && entry.since <= version; });
  out(function) = found == std::end(kEntryPoints) ? nullptr : found->function;
  if (!is_driver_call(name)) report(format("%s is not among the driver calls that are emulated", name));
  if (status)
    *status = *function              ? cudaDriverEntryPointSuccess
              : is_driver_call(name) ? cudaDriverEntryPointVersionNotSufficent
                                     : cudaDriverEntryPointSymbolNotFound;
}

}  // namespace driver
}  // namespace

Device& device(int index) { return immortal<std::map<int, Device>>()[index]; }

void check_ordinal(int index) {
  require(settings().devices > 0, "", cudaErrorNoDevice);
  require(index >= 0 && index < settings().devices, "", cudaErrorInvalidDevice);
}

void throw_if_sticky(int index) {
  if (device(index).sticky) throw Error{device(index).sticky, ""};
}

int current_device() { return top_context() ? top_context()->device : chosen_device; }

Context& current_context() {
  if (!top_context()) push_context(primary_context(chosen_device));
  Context& context = initialise(*top_context());
  require(context.active, "the current context has been destroyed", cudaErrorContextIsDestroyed);
  return context;
}

bool is_driver_call(const std::string& name) {
  return std::ranges::count(driver::kEntryPoints, name, &driver::EntryPoint::name) > 0;
}

}  // namespace ptxrun

using namespace ptxrun;

cudaError_t cudaGetDevice(int* index) { return API_NO_CONTEXT(check_ordinal(0); out(index) = current_device()); }
cudaError_t cudaSetDeviceFlags(unsigned flags) { return API(current_context().flags = flags); }
cudaError_t cudaGetDeviceFlags(unsigned* flags) { return API(out(flags) = current_context().flags); }

// A device that has failed is still selected, so that the calls after this one go to it.
cudaError_t cudaSetDevice(int index) {
  return API_ON_DEVICE(index, {
    replace_top_context(initialise(primary_context(index)));
    chosen_device = index;
    throw_if_sticky(index);
  });
}

cudaError_t cudaInitDevice(int index, unsigned, unsigned) {
  return API_ON_DEVICE(index, initialise(primary_context(index)); throw_if_sticky(index));
}

cudaError_t cudaDeviceSynchronize() {
  return API_UNSAFE({
    forbid_capture_in(current_context());
    synchronize_context(current_context());
    throw_if_sticky(current_device());
  });
}

cudaError_t cudaDeviceReset() {
  return API_NO_CONTEXT(tear_down(primary_context(current_device())); device(current_device()) = {});
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function, unsigned version,
                                             unsigned long long flags, cudaDriverEntryPointQueryResult* status) {
  return API_NO_CONTEXT(driver::look_up(name, function, version, flags, status));
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* status) {
  return API_NO_CONTEXT(driver::look_up(name, function, CUDART_VERSION, flags, status));
}
