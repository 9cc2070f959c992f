#include "cli/io/line_job.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <thread>
#include <utility>

#include "cli/io/input.hpp"

namespace gpucrypt::cli {
namespace {

// Batches start small, so that answers come soon, and double while one takes under kQuickBatch.
constexpr std::size_t kFirstRowsPerProcessor = 64;
constexpr std::size_t kMostRows = 1 << 18;
constexpr std::size_t kMostBytes = std::size_t{64} << 20;
constexpr std::chrono::seconds kQuickBatch{1};

// From a pipe, a batch also leaves when its writer pauses, or its first row has waited for the longest time.
constexpr std::chrono::milliseconds kPause{1};
constexpr std::chrono::milliseconds kLongestWait{25};

using Clock = std::chrono::steady_clock;

// The rows that wait for their answers.
class Pending {
 public:
  explicit Pending(const LineJob& job) : job_(job), values_(job.format.columns.size()) {}

  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool any_failed() const { return any_failed_; }

  void add(Row row) {
    try {
      if (row.problem.empty() && job_.prepare) job_.prepare(row.values);
    } catch (const BadText& problem) {
      row.problem = problem.what();
    }
    for (std::size_t i = 0; row.problem.empty() && i < values_.size(); ++i) {
      bytes_ += row.values[i].size();
      values_[i].push_back(std::move(row.values[i]));
    }
    rows_.push_back({.line = row.line, .problem = std::move(row.problem)});
  }

  void compute() { job_.compute(std::vector<Batch>(values_.begin(), values_.end()), results_); }

  void print_and_clear() {
    SecretText answers;
    std::string complaints;
    std::size_t next_item = 0;
    for (Row& row : rows_) {
      if (row.problem.empty()) row.problem = answer(next_item++, answers);
      if (!row.problem.empty()) {
        answers += "error";
        complaints += "line " + std::to_string(row.line) + ": " + row.problem + '\n';
        any_failed_ = true;
      }
      answers += '\n';
    }
    write_error(complaints);
    write_output(answers);
    rows_.clear();
    for (std::vector<SecretBytes>& column : values_) column.clear();
    bytes_ = 0;
  }

 private:
  // Returns the item's problem, if it has no answer.
  std::string answer(std::size_t item, SecretText& out) {
    if (results_.ok(item)) {
      job_.print(out, results_[item]);
    } else if (results_.status(item) == Status::bad_signature) {
      out += "bad";
      any_failed_ = true;
    } else {
      return results_.message(item);
    }
    return {};
  }

  const LineJob& job_;
  std::vector<Row> rows_;                         // without their values
  std::vector<std::vector<SecretBytes>> values_;  // by column
  std::size_t bytes_ = 0;
  Results results_;
  bool any_failed_ = false;
};

class LineRun {
 public:
  LineRun(const LineJob& job, const std::string& path)
      : file_(path),
        text_(file_, [this] { before_read(); }),
        lines_(text_),
        rows_(lines_, job.format, [this](Row row) { add(std::move(row)); }),
        pending_(job) {}

  ExitStatus run() {
    pending_.compute();
    try {
      rows_.read_all();
    } catch (const std::runtime_error&) {
      if (!answering_) answer();  // the items before a fault in the input are not lost
      throw;
    }
    answer();
    return pending_.any_failed() ? ExitStatus::item_failed : ExitStatus::ok;
  }

 private:
  void add(Row row) {
    pending_.add(std::move(row));
    if (pending_.rows() < batch_rows_ && pending_.bytes() < kMostBytes) return;
    answer();
    progress_.show(rows_done_, file_.fraction_read());
  }

  void before_read() {
    if (file_.is_ordinary()) return;
    if (pending_.rows() == 0 && !rows_.holds_lines()) {
      waiting_since_.reset();
      return;
    }
    if (!waiting_since_) waiting_since_ = Clock::now();
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(*waiting_since_ + kLongestWait - Clock::now());
    if (rows_.holds_lines()) {
      if (file_.ready_within(left)) return;
      rows_.release_held_lines();
    } else if (left.count() > 0) {
      // The writer of a lone line is likely to be waiting for its answer.
      if (file_.ready_within(pending_.rows() > 1 ? kPause : std::chrono::milliseconds{0})) return;
    }
    answer();
    if (left.count() <= 0 && file_.ready_within({})) progress_.show(rows_done_, std::nullopt);
  }

  void answer() {
    answering_ = true;
    const auto start = Clock::now();
    pending_.compute();
    if (pending_.rows() >= batch_rows_ && Clock::now() - start < kQuickBatch) {
      batch_rows_ = std::min(2 * batch_rows_, kMostRows);
    }
    rows_done_ += pending_.rows();
    progress_.hide();
    pending_.print_and_clear();
    waiting_since_.reset();
    answering_ = false;
  }

  InputFile file_;
  TextReader text_;
  LineReader lines_;
  RowReader rows_;
  Pending pending_;
  Progress progress_;
  std::size_t rows_done_ = 0;
  std::size_t batch_rows_ = kFirstRowsPerProcessor * std::max(1U, std::thread::hardware_concurrency());
  std::optional<Clock::time_point> waiting_since_;
  bool answering_ = false;
};

}  // namespace

ExitStatus run_lines(const LineJob& job, const std::string& path) { return LineRun(job, path).run(); }

}  // namespace gpucrypt::cli
