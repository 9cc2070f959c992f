// Lines as items. docs/command-line.md has the rules, under "Lines" and "Tables".
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/io/header.hpp"
#include "cli/io/input.hpp"

namespace gpucrypt::cli {

/// An item, or why its line holds none.
struct Row {
  std::size_t line;
  std::vector<SecretBytes> values{};  ///< one for each Column
  std::string problem{};
};

struct RowFormat {
  std::vector<Column> columns;
  /// Gives the values of a line that another program wrote in its own way, and nothing for any other. Throws BadText.
  std::function<std::optional<std::vector<SecretBytes>>(std::string_view line)> parse_special{};
};

class RowReader {
 public:
  /// `take` gets a Row for each item, in order.
  RowReader(LineReader& lines, const RowFormat& format, std::function<void(Row)> take);

  /// Throws at a header that is not understood.
  void read_all();

  /// Bad lines at the start are held back, since they are titles if a header follows.
  [[nodiscard]] bool holds_lines() const { return !held_.empty(); }
  /// Gives them up as bad items, for a writer that may be waiting for their answers.
  void release_held_lines();

 private:
  struct Doubt {
    DoubtfulHeader header;
    std::size_t line;
    bool has_row = false;  // whether a later line fits under it
  };

  void read_line();
  std::optional<std::vector<SecretBytes>> read_values();
  std::optional<Fields> fields_without_header();
  std::optional<Fields> fields_under(const Header& header);
  Cells split_joining_lines(const Header& header);
  void join_broken_number();

  bool take_first_header();
  bool take_later_header();
  void note_header_in_comment();
  void set_header(Header header);
  void read_bad_line(std::string problem);
  void hold(Row row);
  void begin_items();

  LineReader& lines_;
  const RowFormat& format_;
  std::function<void(Row)> take_;
  std::optional<Header> header_;
  SecretText header_text_;

  // About the lines before the first item.
  bool items_begun_ = false;
  std::vector<Row> held_;
  SecretText open_header_;                        // from a line that ends within quotes on
  std::vector<Doubt> doubts_;                     // the latest first
  std::optional<std::size_t> header_in_comment_;  // its line

  // A title such as 2024 is also a good item, and has been answered by the time that the header comes.
  bool titles_possible_ = true;  // whether no header has come, and the items were few and short
  std::size_t items_ = 0;        // the good ones so far
};

}  // namespace gpucrypt::cli
