// Calls without the GIL.
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <exception>
#include <stdexcept>
#include <thread>

#include "base/watcher.hpp"
#include "python/bindings/binding.hpp"

namespace gpucrypt::python {
namespace {

// Taking the GIL can cost Python's switch interval, 5 ms, if another thread is busy.
constexpr std::chrono::milliseconds kTimeBetweenSignalChecks{100};
constexpr std::chrono::seconds kLongestWaitAtExit{10};

std::atomic<unsigned> calls_under_way = 0;
// The thread that is ending the interpreter, once one is.
std::atomic<std::thread::id> exiting_thread;

bool must_stop() {
  const std::thread::id exiting = exiting_thread;
  return exiting != std::thread::id() && exiting != std::this_thread::get_id();
}

// A tick is a few milliseconds, and a reading a few nanoseconds.
std::chrono::nanoseconds coarse_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

// Unwinds the library, while the Python exception waits in the thread's state.
struct Interruption : std::exception {};

class Call final : public Watcher {
 public:
  explicit Call(nb::handle progress) : progress_(progress.is_none() ? nb::handle() : progress) {
    ++calls_under_way;
    thread_ = PyEval_SaveThread();
  }
  ~Call() override {
    PyEval_RestoreThread(thread_);
    --calls_under_way;
  }

  void poll() override {
    if (raised_ || must_stop()) throw Interruption();
    if (coarse_time() < next_check_) return;
    // Python handles signals on its first thread alone.
    if (gettid() == getpid()) in_python([] { PyErr_CheckSignals(); });
    next_check_ = coarse_time() + kTimeBetweenSignalChecks;
  }

  void progress(std::size_t done, std::size_t total) override {
    poll();
    if (!progress_) return;
    in_python([&] {
      nb::steal(
          PyObject_CallFunction(progress_.ptr(), "nn", static_cast<Py_ssize_t>(done), static_cast<Py_ssize_t>(total)))
          .reset();
    });
  }

 private:
  template <class Action>
  void in_python(const Action& action) {
    PyEval_RestoreThread(thread_);
    action();
    raised_ = PyErr_Occurred() != nullptr;
    thread_ = PyEval_SaveThread();
    if (raised_) throw Interruption();
  }

  nb::handle progress_;
  PyThreadState* thread_ = nullptr;
  bool raised_ = false;
  std::chrono::nanoseconds next_check_ = coarse_time() + kTimeBetweenSignalChecks;
};

// A child has only the thread that forked it.
const int kForkHandler = pthread_atfork(nullptr, nullptr, [] {
  calls_under_way = is_watched() ? 1 : 0;
  exiting_thread = std::thread::id();
});

}  // namespace

void run_without_gil(const std::function<void()>& work, nb::handle progress) {
  if (is_watched()) {
    throw std::runtime_error(
        "gpucrypt cannot compute in a signal handler or callback that has interrupted its own call");
  }
  try {
    if (must_stop()) throw Interruption();
    Call call(progress);
    const Watching watching(&call);
    work();
  } catch (const Interruption&) {
    if (PyErr_Occurred() == nullptr) PyErr_SetNone(PyExc_SystemExit);
    nb::raise_python_error();
  } catch (const std::exception&) {
    if (PyErr_Occurred() != nullptr) nb::raise_python_error();  // Ctrl-C came just as a helper thread failed
    throw;
  }
}

void stop_other_threads() {
  exiting_thread = std::this_thread::get_id();
  const nb::gil_scoped_release released;
  const auto deadline = coarse_time() + kLongestWaitAtExit;
  while (calls_under_way != 0 && coarse_time() < deadline) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

}  // namespace gpucrypt::python
