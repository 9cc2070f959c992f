// A command that answers each line of its input with a line.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/io/output.hpp"
#include "cli/io/row_reader.hpp"
#include "cli/io/text.hpp"
#include "gpucrypt/batch.hpp"
#include "gpucrypt/results.hpp"

namespace gpucrypt::cli {

struct LineJob {
  RowFormat format;
  /// If set, it may change an item's values before they join a batch. Throws BadText.
  std::function<void(std::vector<SecretBytes>& values)> prepare{};
  /// Gets a batch for each column.
  std::function<void(std::span<const Batch> columns, Results& results)> compute;
  /// Writes the answer of an item that is Status::ok. Status::bad_signature prints "bad", and any other "error".
  std::function<void(SecretText& out, ByteView result)> print;
};

/// Streams the file at `path` (see InputFile) through the job.
/// The first batch is empty, so that a fault of the whole call shows before any input is awaited.
ExitStatus run_lines(const LineJob& job, const std::string& path);

}  // namespace gpucrypt::cli
