#include "queue/dispatcher.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <exception>
#include <string>
#include <system_error>
#include <utility>

#include "base/log.hpp"
#include "base/signals_blocked.hpp"
#include "queue/batch.hpp"
#include "queue/cancellation.hpp"
#include "queue/submission.hpp"

namespace gpucrypt::detail {
namespace {

// A line is looked at again each time that it has grown by this much, and no shorter one goes to a GPU unasked.
constexpr std::size_t kLineStep = 8;
// One packs and unpacks while the other's batch is on the device.
constexpr std::size_t kThreadsPerGpu = 2;
// Beyond two registers' worth, a CPU thread takes only this much work at once, by the router's estimate.
constexpr double kCpuBatchSeconds = 2e-3;
// For so long after it could start no thread, the queue expects no company.
constexpr std::chrono::seconds kThreadRetryAfter{1};

void count_in(Histogram& histogram, std::uint64_t value) {
  const auto bucket = static_cast<std::size_t>(std::bit_width(std::max<std::uint64_t>(value, 1) - 1));
  ++histogram.counts[std::min(bucket, histogram.counts.size() - 1)];
  histogram.sum += value;
}

// A callback or, in the last thread of all, a handler for exit() may close the queue from one of its own threads.
void end_thread(std::thread& thread) {
  if (!thread.joinable()) return;
  in_callback() || thread.get_id() == std::this_thread::get_id() ? thread.detach() : thread.join();
}

}  // namespace

Dispatcher::Dispatcher(const Engine& engine, const QueueOptions& options, bool closed)
    : core_(EngineCore::of(engine)),
      options_(options),
      backlog_(options),
      cpu_workers_{.engine = EngineCore::one_core_of(engine),
                   .most_threads = engine.options().backend == Backend::cuda ? 0 : core_.pool().threads(),
                   .full_batch = std::min(options.max_batch, core_.cpu_lanes())},
      gpu_workers_{.engine = engine, .most_threads = 1, .full_batch = std::min(options.max_batch, options.capacity)},
      main_workers_(cpu_workers_.most_threads != 0 ? cpu_workers_ : gpu_workers_),
      closed_(closed) {}

bool Dispatcher::accept(const Request& request, const std::shared_ptr<Submission>& submission, WhenFull when_full) {
  const std::shared_ptr<const RequestState>& state = QueueAccess::state(request);
  Entries one;
  one.push_back({.request = state, .submission = submission, .result_room = state->result_room()});
  const auto entry = one.begin();
  const Kind kind = state->kind();

  Lock lock(mutex_);
  const auto may_enter = [&] { return closed_ || held_ < options_.capacity; };
  // Undelivered results count only here: a caller that waited for them might be the one to deliver them.
  if (when_full == WhenFull::refuse && !closed_ &&
      std::max<std::uint64_t>(held_, counters_.accepted - completed_) >= options_.capacity) {
    ++counters_.refused;
    return false;
  }
  ++waiting_for_room_;
  if (!in_callback()) room_made_.wait(lock, may_enter);
  --waiting_for_room_;
  require_open();
  if (main_workers_.threads.empty()) start_thread(main_workers_);

  const std::size_t waiting = backlog_.add(kind, one, std::chrono::steady_clock::now());
  submission->place = entry;
  set_held(held_ + 1);
  ++counters_.accepted;
  // The first of a line needs a thread to watch its time, and each full batch one to take it.
  if (waiting == 1 || waiting % kLineStep == 0 || waiting % main_workers_.full_batch == 0 || held_ == options_.capacity)
    call_workers();
  return true;
}

bool Dispatcher::expects_company(const Request& request) const {
  if (&main_workers_ == &gpu_workers_) return true;
  const Kind kind = QueueAccess::state(request)->kind();
  const std::scoped_lock lock(mutex_);
  const Instant now = std::chrono::steady_clock::now();
  return now >= threads_refused_until_ && backlog_.expects_company(kind, now);
}

// It is no running batch, since it keeps none of the queue's threads busy.
Result Dispatcher::compute_now(const Request& request) {
  const CancellationDeferred deferred;
  const std::shared_ptr<const RequestState>& state = QueueAccess::state(request);
  Entries one;
  one.push_back({.request = state, .submission = nullptr, .result_room = state->result_room()});
  const Kind kind = state->kind();

  Lock lock(mutex_);
  require_open();
  const Instant now = one.front().arrival = std::chrono::steady_clock::now();
  backlog_.begin_alone(kind, *state, now);
  ++counters_.accepted;
  ++counters_.computed_now;
  count_batch(one, now);
  lock.unlock();
  Result result = Computed(cpu_workers_.engine, one).result(0, one.front());
  count_completed(result.status());
  lock.lock();
  backlog_.end_alone(kind, std::chrono::steady_clock::now());
  return result;
}

void Dispatcher::withdraw(Submission& submission) noexcept {
  Entries removed;  // outlives the lock, since its key may be the last handle
  const std::scoped_lock lock(mutex_);
  if (!submission.place) return;
  removed = backlog_.remove(*submission.place);
  submission.place.reset();
  set_held(held_ - 1);
}

void Dispatcher::compute_if_idle(Submission& submission) {
  const CancellationDeferred deferred;
  Lock lock(mutex_);
  if (!submission.place) return;
  const Instant now = std::chrono::steady_clock::now();
  if (!in_callback() && (held_ != 1 || backlog_.lingers(**submission.place, now))) return;
  ++live_threads_;
  run_batch(lock, main_workers_, backlog_.remove(*submission.place), now);
  call_workers();
  if (--live_threads_ == 0) all_done_.notify_all();
}

void Dispatcher::close() noexcept {
  const CancellationDeferred deferred;
  Lock lock(mutex_);
  closed_ = true;
  room_made_.notify_all();
  for (Workers* workers : {&cpu_workers_, &gpu_workers_}) workers->called.notify_all();
  if (!in_callback()) all_done_.wait(lock, [&] { return live_threads_ == 0; });
  std::array all_threads = {std::exchange(cpu_workers_.threads, {}), std::exchange(gpu_workers_.threads, {})};
  std::thread retired = std::move(last_retired_);
  lock.unlock();
  for (std::vector<std::thread>& threads : all_threads) std::ranges::for_each(threads, end_thread);
  end_thread(retired);
}

void Dispatcher::count_completed(Status status) noexcept {
  ++completed_;
  if (status == Status::abandoned) ++abandoned_;
}

void Dispatcher::report_callback_exception(const char* what) noexcept {
  ++callback_exceptions_;
  log_line(core_.options().log, {"a callback threw: ", what});
}

QueueCounters Dispatcher::counters() const {
  const std::scoped_lock lock(mutex_);
  QueueCounters counters = counters_;
  counters.abandoned = abandoned_;
  counters.completed = completed_;
  counters.callback_exceptions = callback_exceptions_;
  return counters;
}

void Dispatcher::require_open() const {
  if (closed_) throw Error(ErrorCode::queue_closed, "the queue is closed");
}

Activity Dispatcher::activity() const {
  if (closed_) return Activity::flushing;
  if (running_batches_ != 0) return Activity::busy;
  return held_ >= options_.capacity ? Activity::flushing : Activity::idle;
}

std::size_t Dispatcher::batch_for(const Workers& workers, const Entries& line) const {
  const std::size_t count = std::min(line.size(), options_.max_batch);
  const RequestState& sample = *line.front().request;
  if (&workers == &gpu_workers_) {
    return &workers == &main_workers_ || (count >= kLineStep && core_.suits_gpu(sample.workload(count))) ? count : 0;
  }
  // Whole registers, and at most half this thread's share: what stays keeps batches full until clients come back.
  const Workload one = sample.workload(1);
  const std::size_t lanes = std::min(options_.max_batch, core_.cpu_lanes(one));
  if (count < 2 * lanes) return std::min(count, lanes);
  const auto in_time = static_cast<std::size_t>(kCpuBatchSeconds / one.item_seconds);
  const std::size_t share = std::min({count, line.size() / (2 * workers.most_threads), std::max(in_time, 2 * lanes)});
  return std::max(share - share % lanes, lanes);
}

std::optional<Backlog::Departure> Dispatcher::next_for(const Workers& workers, Instant now) {
  if (workers.most_threads == 0) return std::nullopt;
  return backlog_.next(now, activity(), workers.full_batch,
                       [&](const Entries& line) { return batch_for(workers, line); });
}

void Dispatcher::start_thread(Workers& workers) {
  Process::watch_libcrypto();
  const SignalsBlocked blocked;
  try {
    workers.threads.emplace_back([self = shared_from_this(), &workers] { self->work(workers); });
  } catch (const std::system_error& error) {
    if (main_workers_.threads.empty()) threads_refused_until_ = std::chrono::steady_clock::now() + kThreadRetryAfter;
    throw Error(ErrorCode::backend_unavailable, std::string("the queue cannot start a thread: ") + error.what());
  }
  ++live_threads_;
}

// One thread of each sort is enough: whoever takes a batch calls the next.
void Dispatcher::call_workers() noexcept {
  if (backlog_.empty()) return;
  const Instant now = std::chrono::steady_clock::now();
  for (Workers* workers : {&cpu_workers_, &gpu_workers_}) {
    const bool may_grow = !closed_ && workers->threads.size() < workers->most_threads;
    if (workers->asleep == 0 && !may_grow) continue;
    const std::optional<Backlog::Departure> next = next_for(*workers, now);
    if (!next || (next->due > now && next->due >= workers->watched)) continue;
    try {
      workers->asleep != 0 ? workers->called.notify_one() : start_thread(*workers);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads still finish every request
    }
  }
}

void Dispatcher::work(Workers& workers) noexcept {
  Lock lock(mutex_);
  if (&workers == &gpu_workers_) count_gpus(lock);
  for (bool idle_too_long = false;;) {
    const Instant now = std::chrono::steady_clock::now();
    const std::optional<Backlog::Departure> next = next_for(workers, now);
    if (next && next->due <= now) {
      run_batch(lock, workers, backlog_.take(*next, now, activity()), now);
      if (&workers == &gpu_workers_) count_gpus(lock);
      idle_too_long = false;
    } else if (closed_) {
      break;
    } else if (idle_too_long && !next) {
      return retire(lock, workers);
    } else {
      idle_too_long = sleep(lock, workers, next);
    }
  }
  if (--live_threads_ == 0) all_done_.notify_all();
}

// True if it has slept through max_idle.
bool Dispatcher::sleep(Lock& lock, Workers& workers, const std::optional<Backlog::Departure>& next) const {
  bool idle_too_long = false;
  ++workers.asleep;
  if (next) {
    workers.watched = std::min(workers.watched, next->due);
    workers.called.wait_until(lock, next->due);
    workers.watched = Instant::max();
  } else if (options_.max_idle) {
    const auto longest = std::min<std::chrono::milliseconds>(*options_.max_idle, kLongestWait);
    idle_too_long = workers.called.wait_for(lock, longest) == std::cv_status::timeout;
  } else {
    workers.called.wait(lock);
  }
  --workers.asleep;
  return idle_too_long;
}

// Each joins the one before it, and close() the last, so that none is still ending when exit() goes on.
void Dispatcher::retire(Lock& lock, Workers& workers) noexcept {
  const auto own = std::ranges::find(workers.threads, std::this_thread::get_id(), &std::thread::get_id);
  std::thread earlier = std::exchange(last_retired_, std::move(*own));
  workers.threads.erase(own);
  --live_threads_;
  lock.unlock();
  end_thread(earlier);
}

// The first call opens them, which takes long. The thread holds no batch then, so the CPU goes on answering.
void Dispatcher::count_gpus(Lock& lock) noexcept {
  lock.unlock();
  std::size_t gpus = 0;
  try {
    const Process::Computing computing;
    if (computing.is_allowed()) gpus = core_.working_gpus();
  } catch (const std::bad_alloc&) {
    gpus = 1;  // until the next count
  }
  if (gpus != 0) Process::watch_cuda();
  lock.lock();
  gpu_workers_.most_threads = std::max<std::size_t>(kThreadsPerGpu * gpus, &main_workers_ == &gpu_workers_ ? 1 : 0);
}

// Room is made before anyone has a result, so that a client which comes straight back finds the queue as it left it.
void Dispatcher::run_batch(Lock& lock, const Workers& workers, Entries batch, Instant now) noexcept {
  for (const Entry& entry : batch) entry.submission->place.reset();
  ++running_batches_;
  count_batch(batch, now);
  process_.count_unfinished(1);
  call_workers();
  lock.unlock();
  Computed computed(workers.engine, batch);
  lock.lock();
  --running_batches_;
  set_held(held_ - batch.size());
  lock.unlock();
  computed.hand_over(std::move(batch));
  process_.count_unfinished(-1);
  lock.lock();
}

void Dispatcher::count_batch(const Entries& batch, Instant now) noexcept {
  ++counters_.batches;
  count_in(counters_.batch_sizes, batch.size());
  for (const Entry& entry : batch) {
    const auto waited = std::chrono::ceil<std::chrono::microseconds>(now - entry.arrival);
    count_in(counters_.wait_microseconds, static_cast<std::uint64_t>(waited.count()));
  }
}

void Dispatcher::set_held(std::size_t held) noexcept {
  if ((held == 0) != (held_ == 0)) process_.count_unfinished(held == 0 ? -1 : 1);
  for (std::size_t place = held; place < std::min(held_, held + waiting_for_room_); ++place) room_made_.notify_one();
  held_ = held;
}

}  // namespace gpucrypt::detail
