#include "provider/service.hpp"

#include <openssl/crypto.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "provider/callers.hpp"
#include "provider/counters_file.hpp"
#include "provider/waiting.hpp"

namespace gpucrypt::provider {
namespace {

struct LoadedServices {
  std::mutex mutex;
  std::vector<Service*> all;
};

// Never destroyed, since libcrypto unloads providers after the destructors of statics have run.
LoadedServices& loaded_services() {
  static auto* const services = new LoadedServices;
  return *services;
}

}  // namespace

class Service::Instance {
 public:
  explicit Instance(const Settings& settings)
      : needs_gpu_(settings.engine.backend == Backend::cuda),
        engine_(settings.engine),
        queue_(engine_, settings.queue),
        file_(settings.counters_file, [this] { return report(); }) {}

  [[nodiscard]] bool belongs_to_this_process() const { return process_ == getpid(); }

  std::optional<Result> run(Use use, const std::function<Request()>& make_request, CancellationDeferred& deferred) {
    if (stopped_) return std::nullopt;
    try {
      std::optional<Result> result = compute(make_request, deferred);
      if (!result) return std::nullopt;
      if (result->status() == Status::engine_failure) throw std::runtime_error(result->message());
      if (!result->ok() && result->status() != Status::decryption_failed) return std::nullopt;
      ++of(use).served;
      file_.note_change();
      return result;
    } catch (const std::exception& error) {
      if (needs_gpu_) throw;
      if (!has_failed_.exchange(true)) warn("OpenSSL takes over what fails here: " + std::string(error.what()));
      return std::nullopt;
    }
  }

  void count_forwarded(Use use) {
    ++of(use).forwarded;
    file_.note_change();
  }

  void stop() {
    const CancellationDeferred deferred;
    stopped_ = true;
    queue_.close();
    file_.finish();
  }

 private:
  struct Tally {
    std::atomic<std::uint64_t> served = 0;
    std::atomic<std::uint64_t> forwarded = 0;
  };

  Tally& of(Use use) { return use == Use::signature ? signatures_ : decryptions_; }

  // Empty if it needs a GPU, and there can be no thread to drive one.
  std::optional<Result> compute(const std::function<Request()>& make_request, CancellationDeferred& deferred) {
    std::optional<Request> request = make_request();
    std::optional<BlockingCallers::Call> blocking;
    if (!can_pause()) blocking.emplace(blocking_callers_);
    const bool early_job = !blocking && first_jobs_.expect_company() && !lacks_threads_;
    if (needs_gpu_ || early_job || ((!blocking || blocking->is_crowded()) && queue_.expects_company(*request))) {
      try {
        file_.note_change();
        const std::uint64_t number = early_job ? first_jobs_.begin() : 0;
        Result result = submit_and_wait(queue_, request, deferred);
        if (early_job) first_jobs_.end(number);
        return result;
      } catch (const Error& error) {
        if (error.code() != ErrorCode::backend_unavailable) throw;
        if (!lacks_threads_.exchange(true)) {
          warn(
              "cannot start threads, so there are no batches and no GPU. HAProxy allows them with "
              "insecure-fork-wanted.");
        }
        if (needs_gpu_) return std::nullopt;
      }
    }
    return queue_.compute_now(request.value());
  }

  // Names may be added under the same format number. docs/provider.md explains them.
  [[nodiscard]] std::string report() const {
    std::string text;
    const auto line = [&](const char* name, std::uint64_t value) {
      text.append(name).append(" ").append(std::to_string(value)).append("\n");
    };
    line("format", 1);
    line("signatures", signatures_.served);
    line("decryptions", decryptions_.served);
    line("forwarded_signatures", signatures_.forwarded);
    line("forwarded_decryptions", decryptions_.forwarded);
    const QueueCounters queue = queue_.counters();
    line("requests", queue.accepted);
    line("abandoned", queue.abandoned);
    line("batches", queue.batches);
    const Counters engine = engine_.counters();
    line("cuda_items", engine.cuda_items);
    line("cpu_items", engine.cpu_items);
    line("reference_items", engine.reference_items);
    line("cuda_failures", engine.cuda_failures);
    line("faults", engine.faults);
    line("computed_by_caller", queue.computed_now);
    return text;
  }

  pid_t process_ = getpid();
  bool needs_gpu_;
  std::atomic<bool> stopped_ = false;
  std::atomic<bool> lacks_threads_ = false;
  std::atomic<bool> has_failed_ = false;
  Tally signatures_;
  Tally decryptions_;
  BlockingCallers blocking_callers_;
  FirstJobs first_jobs_;
  Engine engine_;
  Queue queue_;
  CountersFile file_;
};

Service::Service(Settings settings) : settings_(std::move(settings)) {
  LoadedServices& loaded = loaded_services();
  const std::scoped_lock lock(loaded.mutex);
#if OPENSSL_VERSION_MAJOR < 4
  // For a program that calls OPENSSL_cleanup() itself.
  [[maybe_unused]] static const int registered = OPENSSL_atexit(stop_all);
#endif
  loaded.all.push_back(this);
}

Service::~Service() {
  const CancellationDeferred deferred;
  LoadedServices& loaded = loaded_services();
  const std::scoped_lock lock(loaded.mutex);
  std::erase(loaded.all, this);
  const std::unique_ptr<Instance> last(own_instance());
  if (last) last->stop();
}

std::optional<Result> Service::run(Use use, const std::function<Request()>& make_request) {
  CancellationDeferred deferred;
  return instance().run(use, make_request, deferred);
}

void Service::count_forwarded(Use use) {
  const CancellationDeferred deferred;
  instance().count_forwarded(use);
}

// One that was inherited through fork() has lost its threads and may have its locks taken, so it is left alone.
Service::Instance* Service::own_instance() const {
  Instance* current = instance_;
  return current != nullptr && current->belongs_to_this_process() ? current : nullptr;
}

Service::Instance& Service::instance() {
  Instance* current = instance_;
  if (current != nullptr && current->belongs_to_this_process()) return *current;
  auto fresh = std::make_unique<Instance>(settings_);
  if (!instance_.compare_exchange_strong(current, fresh.get())) return *current;
  // Registered this late, it runs before the handlers of libcrypto and of the program.
  std::atexit(stop_all);
  return *fresh.release();
}

void Service::stop_all() {
  LoadedServices& loaded = loaded_services();
  const std::scoped_lock lock(loaded.mutex);
  for (const Service* service : loaded.all) {
    if (Instance* running = service->own_instance()) running->stop();
  }
}

}  // namespace gpucrypt::provider
