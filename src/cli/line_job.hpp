#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/exit_status.hpp"
#include "cli/row_parser.hpp"
#include "cli/text.hpp"
#include "gpucrypt/batch.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt::cli {

/// A command that answers each line of its input with a line.
struct LineJob {
  std::vector<Column> columns;
  /// Gets a batch for each column.
  std::function<void(std::span<const Batch> columns, Results& results)> compute;
  /// Writes the answer of an item that is Status::ok. Status::bad_signature prints "bad", and any other "error".
  std::function<void(SecretText& out, ByteView result)> print = print_bytes;
};

/// Streams the file at `path` (see LineReader) through the job. A batch leaves when it is full or the input pauses.
/// The first batch is empty, so that a fault of the whole call shows before any input is awaited.
ExitStatus run_lines(const LineJob& job, const std::string& path);

}  // namespace gpucrypt::cli
