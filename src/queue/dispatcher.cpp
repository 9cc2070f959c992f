#include "queue/dispatcher.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <string>
#include <system_error>
#include <utility>

#include "base/log.hpp"
#include "base/signals_blocked.hpp"
#include "queue/submission.hpp"

namespace gpucrypt::detail {
namespace {

// A line is looked at again each time that it has grown by this much, and no shorter one goes to a GPU unasked.
constexpr std::size_t kLineStep = 8;
// One packs and unpacks while the other's batch is on the device.
constexpr std::size_t kThreadsPerGpu = 2;
// Beyond two registers' worth, a CPU thread takes only this much work at once, by the router's estimate.
constexpr double kCpuBatchSeconds = 2e-3;

void fail_entries(Entries& batch, Status status, const char* why) noexcept {
  for (Entry& entry : batch) entry.result = QueueAccess::failure(status, why);
}

void fill_results(const Engine& engine, Entries& batch) {
  std::vector<const RequestState*> requests;
  requests.reserve(batch.size());
  for (const Entry& entry : batch) requests.push_back(entry.request.get());
  Results results;
  requests.front()->compute(engine, requests, results);
  std::size_t item = 0;
  for (Entry& entry : batch) entry.result = QueueAccess::result(results, item++, entry.request->result_room());
}

// Gives each entry its result, and lets go of its request, which may free a key on a device.
void compute_entries(const Engine& engine, Entries& batch) noexcept {
  const Process::Computing computing;
  if (!computing.is_allowed()) return fail_entries(batch, Status::abandoned, "the process is exiting");
  try {
    fill_results(engine, batch);
  } catch (const std::exception& error) {
    fail_entries(batch, Status::engine_failure, error.what());
  } catch (...) {
    fail_entries(batch, Status::engine_failure, "a planner threw something that is no std::exception");
  }
  for (Entry& entry : batch) entry.request.reset();
}

// Futures come first, since a callback may wait for one.
void hand_over(Entries batch) noexcept {
  for (const bool callbacks : {false, true}) {
    for (Entry& entry : batch) {
      if (entry.submission->has_callback() == callbacks) entry.submission->finish(std::move(entry.result));
    }
  }
}

}  // namespace

Dispatcher::Dispatcher(const Engine& engine, const QueueOptions& options, bool closed)
    : core_(EngineCore::of(engine)),
      options_(options),
      cpu_crew_{.engine = EngineCore::one_core_of(engine),
                .most_threads = engine.options().backend == Backend::cuda ? 0 : core_.pool().threads(),
                .full_batch = std::min(options.max_batch, core_.cpu_lanes())},
      gpu_crew_{.engine = engine, .most_threads = 1, .full_batch = std::min(options.max_batch, options.capacity)},
      main_crew_(cpu_crew_.most_threads != 0 ? cpu_crew_ : gpu_crew_),
      closed_(closed) {}

bool Dispatcher::accept(const Request& request, const std::shared_ptr<Submission>& submission, WhenFull when_full) {
  const std::shared_ptr<const RequestState>& state = QueueAccess::state(request);
  Entries one;
  one.push_back({.request = state, .submission = submission, .kind = state->kind(), .due = {}});
  const auto entry = one.begin();

  Lock lock(mutex_);
  const auto may_enter = [&] { return closed_ || held_ < options_.capacity; };
  // Undelivered results count only here: a caller that waited for them might be the one to deliver them.
  const std::uint64_t incomplete = counters_.accepted - completed_;
  if (when_full == WhenFull::refuse && !closed_ && std::max<std::uint64_t>(held_, incomplete) >= options_.capacity) {
    ++counters_.refused;
    return false;
  }
  ++waiting_for_room_;
  if (!in_callback()) room_made_.wait(lock, may_enter);
  --waiting_for_room_;
  if (closed_) throw Error(ErrorCode::queue_closed, "the queue is closed");
  if (main_crew_.threads.empty()) start_thread(main_crew_);

  entry->due = std::chrono::steady_clock::now() + std::min<std::chrono::microseconds>(options_.max_wait, kLongestWait);
  const std::size_t waiting = backlog_.add(one).size();
  submission->place = entry;
  set_held(held_ + 1);
  ++counters_.accepted;
  // The first of a line needs a thread to watch its time, and each full batch one to take it.
  if (waiting == 1 || waiting % kLineStep == 0 || waiting % main_crew_.full_batch == 0) call_crews();
  return true;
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
  Lock lock(mutex_);
  if (!submission.place || (held_ != 1 && !in_callback())) return;
  ++live_threads_;
  run_batch(lock, main_crew_, backlog_.remove(*submission.place));
  call_crews();
  if (--live_threads_ == 0) all_done_.notify_all();
}

void Dispatcher::close() noexcept {
  Lock lock(mutex_);
  closed_ = true;
  room_made_.notify_all();
  for (Crew* crew : {&cpu_crew_, &gpu_crew_}) crew->called.notify_all();
  if (!in_callback()) all_done_.wait(lock, [&] { return live_threads_ == 0; });
  std::array crews = {std::exchange(cpu_crew_.threads, {}), std::exchange(gpu_crew_.threads, {})};
  lock.unlock();
  for (std::vector<std::thread>& threads : crews) {
    for (std::thread& thread : threads) in_callback() ? thread.detach() : thread.join();
  }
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

std::size_t Dispatcher::batch_for(const Crew& crew, const Entries& line) const {
  const std::size_t count = std::min(line.size(), options_.max_batch);
  const RequestState& sample = *line.front().request;
  if (&crew == &gpu_crew_) {
    return &crew == &main_crew_ || (count >= kLineStep && core_.suits_gpu(sample.workload(count))) ? count : 0;
  }
  // Whole registers, and at most half this thread's share: what stays keeps batches full until clients come back.
  const std::size_t lanes = crew.full_batch;
  if (count < 2 * lanes) return std::min(count, lanes);
  const auto in_time = static_cast<std::size_t>(kCpuBatchSeconds / sample.workload(1).item_seconds);
  const std::size_t share = std::min({count, line.size() / (2 * crew.most_threads), std::max(in_time, 2 * lanes)});
  return std::max(share - share % lanes, lanes);
}

std::optional<Backlog::Departure> Dispatcher::next_for(const Crew& crew, Instant now) const {
  if (crew.most_threads == 0) return std::nullopt;
  const bool worth_waiting = running_batches_ != 0 && !closed_;
  return backlog_.next(now, worth_waiting ? crew.full_batch : 1,
                       [&](const Entries& line) { return batch_for(crew, line); });
}

void Dispatcher::start_thread(Crew& crew) {
  Process::watch_libcrypto();
  const SignalsBlocked blocked;
  try {
    crew.threads.emplace_back([self = shared_from_this(), &crew] { self->work(crew); });
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::backend_unavailable, std::string("the queue cannot start a thread: ") + error.what());
  }
  ++live_threads_;
}

// One thread of each crew is enough: whoever takes a batch calls the next.
void Dispatcher::call_crews() noexcept {
  if (backlog_.empty()) return;
  const Instant now = std::chrono::steady_clock::now();
  for (Crew* crew : {&cpu_crew_, &gpu_crew_}) {
    const bool may_grow = !closed_ && crew->threads.size() < crew->most_threads;
    if (crew->asleep == 0 && !may_grow) continue;
    const std::optional<Backlog::Departure> next = next_for(*crew, now);
    if (!next || (next->due > now && crew->watching != 0)) continue;
    try {
      crew->asleep != 0 ? crew->called.notify_one() : start_thread(*crew);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads still finish every request
    }
  }
}

void Dispatcher::work(Crew& crew) noexcept {
  Lock lock(mutex_);
  if (&crew == &gpu_crew_) count_gpus(lock);
  while (true) {
    const Instant now = std::chrono::steady_clock::now();
    const std::optional<Backlog::Departure> next = next_for(crew, now);
    if (next && next->due <= now) {
      run_batch(lock, crew, backlog_.take(*next));
      if (&crew == &gpu_crew_) count_gpus(lock);
    } else if (closed_) {
      break;
    } else {
      sleep(lock, crew, next);
    }
  }
  if (--live_threads_ == 0) all_done_.notify_all();
}

void Dispatcher::sleep(Lock& lock, Crew& crew, const std::optional<Backlog::Departure>& next) {
  ++crew.asleep;
  if (next) {
    ++crew.watching;
    crew.called.wait_until(lock, next->due);
    --crew.watching;
  } else {
    crew.called.wait(lock);
  }
  --crew.asleep;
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
  gpu_crew_.most_threads = std::max<std::size_t>(kThreadsPerGpu * gpus, &main_crew_ == &gpu_crew_ ? 1 : 0);
}

// Room is made before anyone has a result, so that a client which comes straight back finds the queue as it left it.
void Dispatcher::run_batch(Lock& lock, const Crew& crew, Entries batch) noexcept {
  for (const Entry& entry : batch) entry.submission->place.reset();
  ++running_batches_;
  ++counters_.batches;
  process_.count_unfinished(1);
  call_crews();
  lock.unlock();
  compute_entries(crew.engine, batch);
  lock.lock();
  --running_batches_;
  set_held(held_ - batch.size());
  lock.unlock();
  hand_over(std::move(batch));
  process_.count_unfinished(-1);
  lock.lock();
}

void Dispatcher::set_held(std::size_t held) noexcept {
  if ((held == 0) != (held_ == 0)) process_.count_unfinished(held == 0 ? -1 : 1);
  for (std::size_t place = held; place < std::min(held_, held + waiting_for_room_); ++place) room_made_.notify_one();
  held_ = held;
}

}  // namespace gpucrypt::detail
