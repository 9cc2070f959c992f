#include "provider/service.hpp"

#include <openssl/crypto.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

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
        file_(settings.counters_file, [this] { return report(); }) {
    // The program's signals should go to the program's own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    try {
      std::thread([] {}).join();
      file_.start();
      serving_ = true;
    } catch (const std::system_error&) {
      warn("cannot start threads, so OpenSSL does all the work. HAProxy allows them with insecure-fork-wanted.");
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  [[nodiscard]] bool belongs_to_this_process() const { return process_ == getpid(); }

  std::optional<Result> run(Use use, const std::function<Request()>& make_request) {
    if (!serving_) return std::nullopt;
    try {
      Result result = compute(queue_, make_request);
      if (result.status() == Status::engine_failure) throw std::runtime_error(result.message());
      if (!result.ok() && result.status() != Status::decryption_failed) return std::nullopt;
      ++of(use).served;
      return result;
    } catch (const std::exception& error) {
      if (needs_gpu_) throw;
      if (!has_failed_.exchange(true)) warn("OpenSSL takes over what fails here: " + std::string(error.what()));
      return std::nullopt;
    }
  }

  void count_forwarded(Use use) { ++of(use).forwarded; }

  void stop() {
    serving_ = false;
    queue_.close();
    file_.finish();
  }

 private:
  struct Tally {
    std::atomic<std::uint64_t> served = 0;
    std::atomic<std::uint64_t> forwarded = 0;
  };

  Tally& of(Use use) { return use == Use::signature ? signatures_ : decryptions_; }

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
    return text;
  }

  pid_t process_ = getpid();
  bool needs_gpu_;
  std::atomic<bool> serving_ = false;
  std::atomic<bool> has_failed_ = false;
  Tally signatures_;
  Tally decryptions_;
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
  LoadedServices& loaded = loaded_services();
  const std::scoped_lock lock(loaded.mutex);
  std::erase(loaded.all, this);
  const std::unique_ptr<Instance> last(own_instance());
  if (last) last->stop();
}

std::optional<Result> Service::run(Use use, const std::function<Request()>& make_request) {
  return instance().run(use, make_request);
}

void Service::count_forwarded(Use use) { instance().count_forwarded(use); }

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
