#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/text.hpp"

namespace gpucrypt::cli {

struct Column {
  /// What messages call it, then other names that a header row may use. All in lower case.
  std::vector<std::string> names;
  /// Throws BadText.
  std::function<SecretBytes(std::string_view)> parse = parse_bytes;
};

/// Turns lines into items. Spaces, tabs, commas and semicolons separate fields, which may be quoted, and # starts a
/// comment. A row that names all the columns is a header: it sets their order, and other columns in it are ignored.
class RowParser {
 public:
  explicit RowParser(std::vector<Column> columns);

  /// One value for each column, or nothing if the line holds no item. Throws BadText.
  std::optional<std::vector<SecretBytes>> parse(std::string_view line);

 private:
  bool take_as_header(const std::vector<std::string_view>& fields);

  std::vector<Column> columns_;
  std::vector<std::size_t> positions_;  // of the columns among a row's fields
  std::size_t fields_in_a_row_;
};

}  // namespace gpucrypt::cli
