#include "cli/line_job.hpp"

#include <algorithm>
#include <chrono>
#include <iostream>
#include <thread>
#include <utility>

#include "cli/line_reader.hpp"
#include "cli/output.hpp"

namespace gpucrypt::cli {
namespace {

// Batches start small, so that answers come soon, and double while one takes under kQuickBatch.
constexpr std::size_t kFirstRowsPerProcessor = 64;
constexpr std::size_t kMostRows = 1 << 18;
constexpr std::size_t kMostText = std::size_t{128} << 20;
constexpr std::chrono::seconds kQuickBatch{1};

// The rows that wait for their answers.
class Pending {
 public:
  explicit Pending(const LineJob& job) : job_(job), parser_(job.columns), values_(job.columns.size()) {}

  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  [[nodiscard]] std::size_t text_bytes() const { return text_bytes_; }
  [[nodiscard]] bool any_failed() const { return any_failed_; }

  void add(const LineReader::Line& line) {
    try {
      if (line.too_long)
        throw BadText("the line is longer than " + std::to_string(LineReader::kLongestLine >> 20) + " MiB");
      auto values = parser_.parse(line.text);
      if (!values) return;
      for (std::size_t i = 0; i < values_.size(); ++i) values_[i].push_back(std::move((*values)[i]));
      rows_.push_back({line.number, {}});
      text_bytes_ += line.text.size();
    } catch (const BadText& problem) {
      rows_.push_back({line.number, problem.what()});
    }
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
    std::cerr << complaints;
    write_output(answers);
    rows_.clear();
    for (std::vector<SecretBytes>& column : values_) column.clear();
    text_bytes_ = 0;
  }

 private:
  struct Row {
    std::size_t line;
    std::string problem;  // empty for a row that has an item in the batch
  };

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
  RowParser parser_;
  std::vector<Row> rows_;
  std::vector<std::vector<SecretBytes>> values_;  // by column
  std::size_t text_bytes_ = 0;
  Results results_;
  bool any_failed_ = false;
};

}  // namespace

ExitStatus run_lines(const LineJob& job, const std::string& path) {
  LineReader reader(path);
  Pending pending(job);
  pending.compute();

  Progress progress;
  std::size_t rows_done = 0;
  std::size_t batch_rows = kFirstRowsPerProcessor * std::max(1U, std::thread::hardware_concurrency());
  const auto answer_pending = [&] {
    const auto start = std::chrono::steady_clock::now();
    pending.compute();
    if (pending.rows() >= batch_rows && std::chrono::steady_clock::now() - start < kQuickBatch) {
      batch_rows = std::min(2 * batch_rows, kMostRows);
    }
    rows_done += pending.rows();
    progress.hide();
    pending.print_and_clear();
  };

  while (const auto line = reader.next()) {
    pending.add(*line);
    if (pending.rows() >= batch_rows || pending.text_bytes() >= kMostText) {
      answer_pending();
      progress.show(rows_done, reader.fraction_read());
    } else if (pending.rows() > 0 && reader.would_wait()) {
      answer_pending();
    }
  }
  answer_pending();
  return pending.any_failed() ? ExitStatus::item_failed : ExitStatus::ok;
}

}  // namespace gpucrypt::cli
