// One line of text as cells.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace gpucrypt::cli {

/// As a separator: runs of spaces, tabs, commas and semicolons.
inline constexpr char kAnySeparator = 0;
/// As a separator: runs of spaces and tabs, with any comma or semicolon that comes before one.
inline constexpr char kBlanks = ' ';

struct Dialect {
  /// Any other than the two above is read as in RFC 4180, where empty cells count.
  char separator = kAnySeparator;
  /// From the cell with this index on, # starts a comment.
  std::size_t comments_from = 0;
  bool single_quotes = true;
};

struct Cells {
  /// Views of the line, without their quotes and the blanks at their ends. A doubled quote stays doubled.
  std::vector<std::string_view> texts{};
  /// Why the line could not be read further than that.
  const char* problem = nullptr;
  /// Whether the problem is that the line ends within quotes.
  bool in_quotes = false;

  [[nodiscard]] std::size_t size() const { return texts.size(); }
  [[nodiscard]] bool empty_from(std::size_t first) const;
};

Cells split(std::string_view line, const Dialect& dialect);

/// Where the quote that is open at `from` closes, or npos.
std::size_t find_closing_quote(std::string_view line, std::size_t from, char quote);

/// What a spreadsheet writes for a failed cell, such as #N/A, if the text starts with that.
std::string_view spreadsheet_error(std::string_view text);

}  // namespace gpucrypt::cli
