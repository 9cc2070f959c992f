// The row that names a table's columns.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/io/cells.hpp"
#include "cli/io/text.hpp"

namespace gpucrypt::cli {

/// One of the values that make an item.
struct Column {
  /// What messages call it, then other names that a header may use. All in lower case.
  std::vector<std::string> names;
  /// Throws BadText.
  std::function<SecretBytes(std::string_view)> parse;
};

/// The text of each Column, in their order.
using Fields = std::vector<std::string_view>;

/// No longer line is a header or a title.
inline constexpr std::size_t kLongestHeader = 1 << 20;

/// Whether the cell looks like a number or a byte string, be it a good one or not.
bool looks_like_value(std::string_view cell);

/// A line that names each Column once. Its other cells stand for columns that are ignored.
class Header {
 public:
  static std::optional<Header> parse(std::string_view line, std::span<const Column> columns);

  [[nodiscard]] char separator() const { return separator_; }
  /// How its rows are split. Only their last cell can have a comment after it.
  [[nodiscard]] Dialect dialect(char separator) const;
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] bool is_read(std::size_t cell) const;
  [[nodiscard]] bool ignores_columns() const { return named_.size() > positions_.size(); }
  /// Whether all of it stood in one pair of quotes, as when a spreadsheet holds each row in its first cell.
  [[nodiscard]] bool in_one_cell() const { return in_one_cell_; }
  /// Whether it says only what holds without a header.
  [[nodiscard]] bool has_usual_order() const;
  /// The names that it gives the Columns, in lower case.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// Nothing if the row's cells do not match the header's.
  [[nodiscard]] std::optional<Fields> fields_of(const Cells& row) const;

 private:
  static std::optional<Header> parse(std::string_view line, char separator, std::span<const Column> columns);

  char separator_ = kAnySeparator;
  bool in_one_cell_ = false;
  std::size_t width_ = 0;
  std::vector<std::size_t> named_;      // the cells that are not empty
  std::vector<std::size_t> positions_;  // the cell of each Column
  std::vector<std::string> names_;
};

/// A line of different words, which may be a header that is not understood. It may also be a title or a bad item.
struct DoubtfulHeader {
  static std::optional<DoubtfulHeader> parse(std::string_view line, std::span<const Column> columns);

  /// Whether the line has as many cells, and a value among them.
  [[nodiscard]] bool has_row(std::string_view line) const;

  char separator;
  std::size_t width;
  std::size_t known_names;
  /// Whether it has too many names to be a bad item, as "n e m" has and "a b c" has not.
  bool certain;
  /// Quotes the line, and says what it lacks.
  std::string problem;
};

/// Whether some cell of the line looks like a value, and is not a Column's name.
bool holds_value(std::string_view line, std::span<const Column> columns);

}  // namespace gpucrypt::cli
