#include "cli/io/header.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <set>

namespace gpucrypt::cli {
namespace {

constexpr std::size_t kNoComments = SIZE_MAX;

Cells split_without_comments(std::string_view line, char separator) {
  const bool in_runs = separator == kBlanks || separator == kAnySeparator;
  return split(line, {.separator = separator, .comments_from = kNoComments, .single_quotes = in_runs});
}

std::string_view without_single_quotes(std::string_view cell) {
  const bool quoted = cell.size() >= 2 && cell.front() == '\'' && cell.back() == '\'';
  return quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

// The name in lower case, or null if the cell does not name this column.
const std::string* name_in(std::string_view cell, const Column& column) {
  const auto found = std::ranges::find_if(column.names, [&](const std::string& name) {
    return std::ranges::equal(without_single_quotes(cell), name,
                              [](unsigned char a, char b) { return std::tolower(a) == b; });
  });
  return found == column.names.end() ? nullptr : &*found;
}

bool is_name(std::string_view cell, std::span<const Column> columns) {
  return std::ranges::any_of(columns, [&](const Column& column) { return name_in(cell, column) != nullptr; });
}

std::size_t count_names(const Cells& cells, const Column& column) {
  return static_cast<std::size_t>(
      std::ranges::count_if(cells.texts, [&](std::string_view cell) { return name_in(cell, column) != nullptr; }));
}

// A spreadsheet may hold a whole row in its first cell.
std::string_view without_enclosing_quotes(std::string_view line) {
  const Cells cells = split(line, {});
  return cells.size() == 1 && cells.problem == nullptr ? cells.texts.front() : line;
}

std::string excerpt_of(std::string_view line) {
  constexpr std::size_t kLongest = 80;
  std::string excerpt(line.substr(0, kLongest));
  std::ranges::replace_if(excerpt, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  return "'" + excerpt + (line.size() > kLongest ? "...'" : "'");
}

std::string faults_of(const Cells& cells, std::span<const Column> columns) {
  std::string faults;
  for (const Column& column : columns) {
    const std::size_t count = count_names(cells, column);
    if (count == 1) continue;
    faults += faults.empty() ? "it " : ", and it ";
    faults += (count == 0 ? "does not name the " : "names the ") + column.names.front();
    for (const std::string& name : column.names) faults += (&name == &column.names.front() ? " (" : ", ") + name;
    faults += count == 0 ? ")" : ") twice";
  }
  return faults.empty() ? "it mixes separators" : faults;
}

}  // namespace

bool looks_like_value(std::string_view cell) {
  constexpr std::size_t kLongestWord = 80;
  if (cell.size() > kLongestWord) return cell.find(' ') == std::string_view::npos;
  if (cell.size() > 1 && (cell.front() == '-' || cell.front() == '+')) cell.remove_prefix(1);
  if (cell == "-" || cell.starts_with("0x")) return true;
  if (cell.size() == 1) return std::isdigit(static_cast<unsigned char>(cell.front())) != 0;
  return !cell.empty() && cell.find_first_not_of(kHexDigits) == std::string_view::npos;
}

bool holds_value(std::string_view line, std::span<const Column> columns) {
  return std::ranges::any_of(split_without_comments(line, kAnySeparator).texts,
                             [&](std::string_view cell) { return looks_like_value(cell) && !is_name(cell, columns); });
}

std::optional<Header> Header::parse(std::string_view line, std::span<const Column> columns) {
  if (line.size() > kLongestHeader) return std::nullopt;
  const std::string_view inner = without_enclosing_quotes(line);
  const Cells words = split(inner, {});
  if (words.size() == 0 || words.texts.front().starts_with('#')) {
    // "#,base,..." has a column of row numbers. With a space it is a comment.
    const std::size_t end = line.find_first_of("\t,;");
    if (end == std::string_view::npos || line.substr(0, end + 2).find(' ') != std::string_view::npos)
      return std::nullopt;
    return parse(line, line[end], columns);
  }
  // A name may hold #, as "Item #" does, so what is plainly a comment is cut first and any other last.
  const bool only_spaces = line.find_first_of("\t,;") == std::string_view::npos;
  const std::string_view uncommented =
      line.substr(0, std::min(line.find(only_spaces ? " #" : " # "), line.find("\t# ")));
  for (const std::string_view text : {uncommented, line, line.substr(0, line.find('#')), inner}) {
    for (const char separator : {'\t', ',', ';', kBlanks, kAnySeparator}) {
      std::optional<Header> header = parse(text, separator, columns);
      if (!header) continue;
      header->in_one_cell_ = text == inner && inner != line;
      return header;
    }
  }
  return std::nullopt;
}

std::optional<Header> Header::parse(std::string_view line, char separator, std::span<const Column> columns) {
  const Cells cells = split_without_comments(line, separator);
  if (cells.problem != nullptr) return std::nullopt;
  // In "id,<tab>message" the tab only lines the columns up.
  const auto ends_in_separator = [](std::string_view cell) { return cell.ends_with(',') || cell.ends_with(';'); };
  if (separator == '\t' && cells.size() > 1 &&
      std::all_of(cells.texts.begin(), cells.texts.end() - 1, ends_in_separator)) {
    return std::nullopt;
  }
  Header header;
  header.separator_ = separator;
  header.width_ = cells.size();
  for (const Column& column : columns) {
    if (count_names(cells, column) != 1) return std::nullopt;
    std::size_t position = 0;
    while (name_in(cells.texts[position], column) == nullptr) ++position;
    header.positions_.push_back(position);
    header.names_.push_back(*name_in(cells.texts[position], column));
  }
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    if (!cells.texts[cell].empty()) header.named_.push_back(cell);
  }
  // "id,message text" has two cells, and neither is "message".
  const bool splits_names = separator == kAnySeparator ||
                            (separator == kBlanks && trimmed(line).find_first_of("\t,;") != std::string_view::npos);
  if (splits_names && header.ignores_columns()) return std::nullopt;
  return header;
}

Dialect Header::dialect(char separator) const {
  if (separator == kAnySeparator) return {};
  return {.separator = separator,
          .comments_from = is_read(named_.back()) ? named_.back() : width_ - 1,
          .single_quotes = separator == kBlanks};
}

bool Header::is_read(std::size_t cell) const { return std::ranges::find(positions_, cell) != positions_.end(); }

bool Header::has_usual_order() const { return width_ == positions_.size() && std::ranges::is_sorted(positions_); }

std::optional<Fields> Header::fields_of(const Cells& row) const {
  if (row.problem != nullptr) return std::nullopt;
  Fields fields;
  // A row may end in more separators than the header does. But a value just after the last one that is read may have
  // been pushed there, as by the comma of 1,234.
  const std::size_t after = std::ranges::max(positions_) + 1;
  const bool fits =
      row.size() > width_ ? row.empty_from(width_) && !looks_like_value(row.texts[after]) : row.size() > named_.back();
  if (fits) {
    for (const std::size_t position : positions_) fields.push_back(without_single_quotes(row.texts[position]));
    return fields;
  }

  // People line columns up with runs of tabs. Under an unnamed first column, such a row may rather have lost a cell.
  if (separator_ != '\t' || named_.front() != 0) return std::nullopt;
  Fields filled = row.texts;
  std::erase(filled, "");
  if (filled.size() != named_.size()) return std::nullopt;
  for (const std::size_t position : positions_) {
    fields.push_back(filled[static_cast<std::size_t>(std::ranges::find(named_, position) - named_.begin())]);
  }
  return fields;
}

std::optional<DoubtfulHeader> DoubtfulHeader::parse(std::string_view line, std::span<const Column> columns) {
  if (line.size() > kLongestHeader) return std::nullopt;
  const std::string_view text = without_enclosing_quotes(line);
  char separator = kBlanks;
  std::size_t width = 1;
  for (const char candidate : {'\t', ',', ';', '|'}) {
    if (const std::size_t size = split_without_comments(text, candidate).size(); size > width) {
      separator = candidate;
      width = size;
    }
  }
  const Cells cells = split_without_comments(text, separator);
  std::set<std::string_view> words;
  std::size_t known_names = 0;
  std::size_t long_names = 0;
  bool has_value = false;
  for (const std::string_view cell : cells.texts) {
    if (cell.empty()) continue;
    words.insert(cell);
    if (is_name(cell, columns)) {
      ++known_names;
      if (cell.size() > 2) ++long_names;
    } else {
      has_value |= looks_like_value(cell) || std::isdigit(static_cast<unsigned char>(cell.front())) != 0;
    }
  }
  if (long_names < 2 && (has_value || words.size() < 2)) return std::nullopt;
  const std::string faults = separator == '|' ? "it has | between its names; use commas, semicolons, tabs or spaces"
                                              : faults_of(cells, columns) + "; rename its columns";
  return DoubtfulHeader{
      separator, cells.size(), known_names, long_names >= 2 || known_names >= columns.size(),
      "the header " + excerpt_of(line) + " is not understood: " + faults + " or, if it is a title, start it with #"};
}

bool DoubtfulHeader::has_row(std::string_view line) const {
  const Cells cells = split_without_comments(line, separator);
  return cells.size() == width && std::ranges::any_of(cells.texts, looks_like_value);
}

}  // namespace gpucrypt::cli
