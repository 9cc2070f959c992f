#include "queue/dispatcher.hpp"

#include <algorithm>
#include <exception>
#include <string>
#include <system_error>
#include <utility>

#include "base/processor.hpp"
#include "base/signals_blocked.hpp"
#include "queue/submission.hpp"

namespace gpucrypt::detail {
namespace {

// What every vector kernel takes at once.
constexpr std::size_t kCpuBatch = 8;

// Gives each entry its result, and lets go of its request. If the batch call throws, that is every entry's result.
void compute_entries(const Engine& engine, Entries& batch) noexcept {
  const Process::Computing computing;
  try {
    std::vector<const RequestState*> requests;
    requests.reserve(batch.size());
    for (const Entry& entry : batch) requests.push_back(entry.request.get());
    Results results;
    requests.front()->compute(engine, requests, results);
    std::size_t item = 0;
    for (Entry& entry : batch) entry.result = QueueAccess::result(results, item++, entry.request->result_room());
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the entries start out as failures
  } catch (const std::exception& error) {
    for (Entry& entry : batch) entry.result = QueueAccess::failure(Status::engine_failure, error.what());
  } catch (...) {  // NOLINT(bugprone-empty-catch): likewise, for whatever a user's planner throws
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
    : engine_(engine), options_(options), closed_(closed) {
  const EngineOptions& of_engine = engine.options();
  crew_.most_threads = of_engine.threads != 0 ? of_engine.threads : available_threads();
  crew_.full_batch = std::min(options.max_batch, of_engine.backend == Backend::cuda ? options.capacity : kCpuBatch);
}

bool Dispatcher::accept(const Request& request, const std::shared_ptr<Submission>& submission, WhenFull when_full) {
  const std::shared_ptr<const RequestState>& state = QueueAccess::state(request);
  Entries one;
  one.push_back({.request = state, .submission = submission, .kind = state->kind(), .due = {}});
  const auto entry = one.begin();

  Lock lock(mutex_);
  const auto may_enter = [&] { return closed_ || held_ < options_.capacity; };
  if (when_full == WhenFull::refuse && !may_enter()) {
    ++counters_.refused;
    return false;
  }
  if (!in_callback()) room_made_.wait(lock, may_enter);
  if (closed_) throw Error(ErrorCode::queue_closed, "the queue is closed");
  if (crew_.threads.empty()) start_thread(crew_);

  entry->due = std::chrono::steady_clock::now() + std::min<std::chrono::microseconds>(options_.max_wait, kLongestWait);
  const std::size_t waiting = backlog_.add(one).size();
  submission->place = entry;
  ++held_;
  ++counters_.accepted;
  // The first of a line needs a thread to watch its time, and each full batch one to take it.
  if (waiting == 1 || waiting % crew_.full_batch == 0) call(crew_);
  return true;
}

void Dispatcher::withdraw(Submission& submission) noexcept {
  Entries removed;  // outlives the lock, since its key may be the last handle
  const std::scoped_lock lock(mutex_);
  if (!submission.place) return;
  removed = backlog_.remove(*submission.place);
  submission.place.reset();
  --held_;
  room_made_.notify_one();
}

void Dispatcher::compute_if_idle(Submission& submission) {
  Lock lock(mutex_);
  if (submission.place && (held_ == 1 || in_callback())) run_batch(lock, backlog_.remove(*submission.place));
  if (running_batches_ == 0 && !backlog_.empty()) call(crew_);
}

void Dispatcher::close() noexcept {
  Lock lock(mutex_);
  closed_ = true;
  room_made_.notify_all();
  crew_.called.notify_all();
  std::vector<std::thread> threads = std::exchange(crew_.threads, {});
  if (in_callback()) {
    for (std::thread& thread : threads) thread.detach();
    return;
  }
  thread_ended_.wait(lock, [&] { return live_threads_ == 0; });
  lock.unlock();
  for (std::thread& thread : threads) thread.join();
}

void Dispatcher::count_completed(Status status) noexcept {
  ++completed_;
  if (status == Status::abandoned) ++abandoned_;
}

void Dispatcher::report_callback_exception(const char* /*what*/) noexcept { ++callback_exceptions_; }

QueueCounters Dispatcher::counters() const {
  const std::scoped_lock lock(mutex_);
  QueueCounters counters = counters_;
  counters.abandoned = abandoned_;
  counters.completed = completed_;
  counters.callback_exceptions = callback_exceptions_;
  return counters;
}

void Dispatcher::start_thread(Crew& crew) {
  const SignalsBlocked blocked;
  try {
    crew.threads.emplace_back([self = shared_from_this(), &crew] { self->work(crew); });
  } catch (const std::system_error& error) {
    throw Error(ErrorCode::backend_unavailable, std::string("the queue cannot start a thread: ") + error.what());
  }
  ++live_threads_;
}

void Dispatcher::call(Crew& crew) noexcept {
  if (crew.asleep != 0) return crew.called.notify_one();
  if (closed_ || crew.threads.size() >= crew.most_threads) return;
  try {
    start_thread(crew);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): fewer threads still finish every request
  }
}

void Dispatcher::work(Crew& crew) noexcept {
  Lock lock(mutex_);
  while (true) {
    const Instant now = std::chrono::steady_clock::now();
    const std::optional<Backlog::Departure> next = next_for(crew, now);
    if (next && next->due <= now) {
      Entries batch = backlog_.take(*next);
      if (!backlog_.empty()) call(crew);
      run_batch(lock, std::move(batch));
      continue;
    }
    if (closed_) break;
    ++crew.asleep;
    if (next) {
      crew.called.wait_until(lock, next->due);
    } else {
      crew.called.wait(lock);
    }
    --crew.asleep;
  }
  --live_threads_;
  thread_ended_.notify_all();
}

std::optional<Backlog::Departure> Dispatcher::next_for(const Crew& crew, Instant now) const {
  const bool worth_waiting = running_batches_ != 0 && !closed_;
  return backlog_.next(now, worth_waiting ? crew.full_batch : 1,
                       [&](const Entries& line) { return std::min(line.size(), crew.full_batch); });
}

// Room is made before anyone has a result, so that a client which comes straight back finds the queue as it left it.
void Dispatcher::run_batch(Lock& lock, Entries batch) noexcept {
  for (const Entry& entry : batch) entry.submission->place.reset();
  ++running_batches_;
  ++counters_.batches;
  lock.unlock();
  compute_entries(engine_, batch);
  lock.lock();
  --running_batches_;
  held_ -= batch.size();
  room_made_.notify_all();
  lock.unlock();
  hand_over(std::move(batch));
  lock.lock();
}

}  // namespace gpucrypt::detail
