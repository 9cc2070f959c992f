#include "cli/io/row_reader.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <utility>

#include "cli/io/output.hpp"

namespace gpucrypt::cli {
namespace {

constexpr std::size_t kMostTitleLines = 100;
constexpr std::size_t kLongestWord = 30;  // in a title or a comment; a digest is longer

// Skipping such a row as a comment would shift all later answers.
void refuse_spreadsheet_errors(std::span<const std::string_view> fields) {
  for (const std::string_view field : fields) {
    const std::string_view error = spreadsheet_error(field);
    if (!error.empty()) throw BadText("a field holds the spreadsheet error " + std::string(error));
  }
}

BadText wrong_count(std::size_t expected, const std::string& which, std::size_t found) {
  return BadText{"expected " + std::to_string(expected) + (expected == 1 ? " field (" : " fields (") + which +
                 "), found " + std::to_string(found)};
}

bool is_excel_hint(std::string_view line) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  return line.size() == 5 && std::ranges::equal(line.substr(0, 4), std::string_view("sep="), {}, lower);
}

// bc breaks a long line with a backslash. A path or a comment that ends in one is no such line.
bool is_broken_by_bc(std::string_view text) {
  return text.ends_with('\\') && text.find_first_not_of("0123456789abcdefABCDEFx+- \t,;") == text.size() - 1;
}

bool is_long_value(std::string_view cell) { return cell.size() > kLongestWord && looks_like_value(cell); }

// Between spaces, a comment may have as many words as the header by chance. So the words themselves decide.
bool is_data_between_spaces(const Cells& row, const Header& header) {
  const auto is_value = [](std::string_view field) {
    return looks_like_value(field.substr(field.starts_with('#') ? 1 : 0));
  };
  const std::optional<Fields> fields = header.fields_of(row);
  if (fields && std::ranges::all_of(*fields, is_value)) return true;
  if (row.size() == 0 || row.texts.front() == "#") return false;
  // A damaged row must fail, and not be passed over.
  const bool numbered = row.texts.front().find_first_not_of("0123456789", 1) == std::string_view::npos;
  if (header.is_read(0)) return fields && std::ranges::any_of(*fields, is_long_value);
  return numbered || std::ranges::any_of(row.texts, is_long_value);
}

// A row that starts with # is data if it has the header's cells, as a row with the id #1 has.
bool is_comment(const Cells& row, std::string_view line, const Header& header) {
  const std::string_view first = row.size() > 0 ? row.texts.front() : trimmed(line);
  if (!first.starts_with('#') || !spreadsheet_error(first).empty()) return false;
  if (header.separator() == kBlanks) return !is_data_between_spaces(row, header);
  const bool prose = first == "#" || first.starts_with("# ");
  const bool has_ids = !header.is_read(0);
  if (row.empty_from(1)) return prose || !has_ids || row.size() < header.width();
  if (header.fields_of(row)) return false;
  // A damaged row must fail, and not be passed over.
  return prose || !has_ids || std::ranges::none_of(row.texts, looks_like_value);
}

// As the cells of 1,234,567 are.
bool are_digit_groups(const Fields& fields) {
  return fields.front().size() <= 3 &&
         std::all_of(fields.begin() + 1, fields.end(), [](std::string_view field) { return field.size() == 3; });
}

// A row that was not written as its header was, if it has only one reading.
std::optional<Fields> fields_in_another_dialect(const Cells& row, std::string_view line, const Header& header) {
  if (row.size() > 1) {
    Dialect dialect = header.dialect(header.separator());
    dialect.single_quotes = true;
    return header.fields_of(split(line, dialect));
  }
  // The header's separator is not in the row. Under "name,message", "Batch 12" has rather lost a cell.
  if (header.ignores_columns()) return std::nullopt;
  if (row.size() == 1 && row.problem == nullptr) line = row.texts.front();
  for (const char separator : {'\t', ',', ';', kBlanks, kAnySeparator}) {
    auto fields = header.fields_of(split(line, header.dialect(separator)));
    if (fields) return separator == ',' && are_digit_groups(*fields) ? std::nullopt : std::move(fields);
  }
  return std::nullopt;
}

// "Test data" names a column, but so may any title.
bool may_be_title(const Header& header) { return header.separator() == kBlanks && header.ignores_columns(); }

// About a line that has another reading than the one taken.
void warn(std::size_t line, const std::string& text) {
  write_error("line " + std::to_string(line) + ": warning: " + text + "\n");
}

[[noreturn]] void refuse(const DoubtfulHeader& header, std::size_t line) {
  throw std::runtime_error("line " + std::to_string(line) + ": " + header.problem);
}

}  // namespace

RowReader::RowReader(LineReader& lines, const RowFormat& format, std::function<void(Row)> take)
    : lines_(lines), format_(format), take_(std::move(take)) {}

void RowReader::read_all() {
  while (lines_.next()) read_line();
  if (!items_begun_) begin_items();
}

void RowReader::read_line() {
  if (is_excel_hint(lines_.text()) || lines_.text() == header_text_) return;
  std::optional<std::vector<SecretBytes>> values;
  try {
    values = read_values();
  } catch (const BadText& problem) {
    read_bad_line(problem.what());
  }
  if (!values) return;
  if (++items_ > kMostTitleLines || lines_.text().size() > 2 * kLongestWord) titles_possible_ = false;
  if (!items_begun_) {
    for (Doubt& doubt : doubts_) doubt.has_row |= doubt.header.width == values->size();
    begin_items();
  }
  take_({.line = lines_.first_number(), .values = std::move(*values)});
}

std::optional<std::vector<SecretBytes>> RowReader::read_values() {
  if (lines_.too_long()) throw BadText("too long");
  if (format_.parse_special && (!header_ || header_->has_usual_order())) {
    if (auto values = format_.parse_special(lines_.text())) return values;
  }
  if (!items_begun_ && take_first_header()) return std::nullopt;

  const bool in_table = header_ && header_->width() > 1;
  const std::optional<Fields> fields = in_table ? fields_under(*header_) : fields_without_header();
  if (lines_.too_long()) throw BadText("too long");
  if (!fields) return std::nullopt;
  refuse_spreadsheet_errors(*fields);
  std::vector<SecretBytes> values;
  values.reserve(fields->size());
  for (const Column& column : format_.columns) {
    try {
      values.push_back(column.parse((*fields)[values.size()]));
    } catch (const BadText& problem) {
      throw BadText("the " + column.names.front() + " " + problem.what());
    }
  }
  return values;
}

std::optional<Fields> RowReader::fields_without_header() {
  if (is_broken_by_bc(lines_.text())) join_broken_number();
  Cells row = split(lines_.text(), {});
  const std::size_t expected = format_.columns.size();
  refuse_spreadsheet_errors(row.texts);
  if (row.size() > 0 && row.texts.front().starts_with('#')) return std::nullopt;
  if (row.size() == 0 && !items_begun_) note_header_in_comment();
  // A spreadsheet may hold a whole row in its first cell.
  if (expected > 1 && row.size() == 1 && row.problem == nullptr) row = split(row.texts.front(), {});
  if (row.problem != nullptr) throw BadText(row.problem);
  if (row.size() == 0 || (row.empty_from(0) && (expected > 1 || row.size() > 1))) return std::nullopt;
  if (row.size() == expected) return std::move(row.texts);

  std::string names;
  for (const Column& column : format_.columns) names += (names.empty() ? "" : " ") + column.names.front();
  throw wrong_count(expected, names, row.size());
}

std::optional<Fields> RowReader::fields_under(const Header& header) {
  const Cells row = split_joining_lines(header);
  const std::string_view line = lines_.text();
  const bool only_separators = line.find_first_not_of(" \t,;") == std::string_view::npos;
  if (only_separators || row.empty_from(0) || is_comment(row, line, header)) return std::nullopt;
  if (header.in_one_cell()) {
    const Cells outer = split(line, {});
    if (outer.size() == 1 && outer.problem == nullptr) {
      if (auto fields = header.fields_of(split(outer.texts.front(), header.dialect(header.separator())))) return fields;
    }
  }
  if (auto fields = header.fields_of(row)) return fields;
  if (auto fields = fields_in_another_dialect(row, line, header)) return fields;
  if (row.problem != nullptr) throw BadText(row.problem);
  throw wrong_count(header.width(), "as in the header", row.size());
}

Cells RowReader::split_joining_lines(const Header& header) {
  const Dialect dialect = header.dialect(header.separator());
  for (;;) {
    const std::string_view line = lines_.text();
    Cells row = split(line, dialect);
    const std::size_t last_line = lines_.last_number();
    const bool comment = trimmed(line).starts_with('#') && (header.is_read(0) || header.separator() == kBlanks);
    // No value holds a line break, so a stray quote before one costs only its own row.
    if (row.in_quotes && !comment && header.separator() != kBlanks && row.size() < header.width() &&
        !header.is_read(row.size())) {
      std::size_t searched = line.size();
      while (lines_.join_next(0, "\n") && find_closing_quote(lines_.text(), searched, '"') == std::string_view::npos) {
        searched = lines_.text().size();
      }
    } else if (row.problem == nullptr && row.size() > 0 && !comment && line.ends_with('\\') &&
               is_broken_by_bc(row.texts.back()) && (row.size() < header.width() || header.is_read(row.size() - 1))) {
      join_broken_number();
    }
    if (lines_.last_number() == last_line) return row;
  }
}

void RowReader::join_broken_number() {
  std::size_t joint = 0;
  do {
    joint = lines_.text().size() - 1;
  } while (lines_.join_next(1, "") && is_broken_by_bc(lines_.text().substr(joint)));
}

bool RowReader::take_first_header() {
  const std::string_view line = lines_.text();
  if (open_header_.size() + line.size() > kLongestHeader) open_header_.clear();
  if (line.size() > kLongestHeader) return false;
  std::optional<Header> header;
  if (!open_header_.empty()) {  // a name may hold a line break
    (open_header_ += '\n') += line;
    if (std::ranges::count(open_header_, '"') % 2 == 0)
      header = Header::parse(std::exchange(open_header_, {}), format_.columns);
  } else if (std::ranges::count(line, '"') % 2 == 1 &&
             split(line, {.comments_from = line.size(), .single_quotes = false}).in_quotes) {
    open_header_ = line;
  }
  if (!header) header = Header::parse(line, format_.columns);
  // If a header has come, it may have been a title. But this line may also be its first row.
  if (!header || (header_ && (may_be_title(*header) || holds_value(line, format_.columns)))) return false;
  set_header(*header);
  return true;
}

// NumPy's savetxt writes its header so.
void RowReader::note_header_in_comment() {
  const std::string_view line = trimmed(lines_.text());
  if (!line.starts_with('#')) return;
  const std::optional<Header> header = Header::parse(line.substr(1), format_.columns);
  if (header && !header->ignores_columns() && !header->has_usual_order()) header_in_comment_ = lines_.first_number();
}

// As after `cat a b`. A bad row that happens to hold a column's name must not pass for one.
bool RowReader::take_later_header() {
  const std::optional<Header> header = Header::parse(lines_.text(), format_.columns);
  if (!header) return false;
  if ((items_begun_ || may_be_title(*header)) && format_.columns.size() == 1) {
    const bool same_shape =
        header_ && header_->separator() == header->separator() && header_->width() == header->width();
    if (items_begun_ && header->width() > 1 && same_shape && header_->names() != header->names()) return false;
    if (holds_value(lines_.text(), format_.columns)) return false;
  }
  set_header(*header);
  return true;
}

void RowReader::set_header(Header header) {
  held_.clear();
  doubts_.clear();
  if (!may_be_title(header)) {
    if (std::exchange(titles_possible_, false) && items_ > 0) {
      warn(lines_.first_number(), "what stands above this header was answered as items; start a title with #");
    }
    // A lone name, such as "Messages", may be a title too.
    items_begun_ |= header.names().size() > 1 || header.ignores_columns();
  }
  header_ = std::move(header);
  header_text_ = lines_.text();
}

void RowReader::read_bad_line(std::string problem) {
  const std::string_view line = lines_.text();
  const std::span<const Column> columns = format_.columns;
  if (lines_.too_long()) problem = "the line is longer than " + std::to_string(LineReader::kLongestLine >> 20) + " MiB";
  if (lines_.last_number() > lines_.first_number())
    problem += " (the row goes on to line " + std::to_string(lines_.last_number()) + ")";
  Row row{.line = lines_.first_number(), .problem = std::move(problem)};

  if ((items_begun_ || header_) && take_later_header()) return;
  if (items_begun_) {
    // The rows under it would be read in the wrong order.
    const auto doubtful = DoubtfulHeader::parse(line, columns);
    if (doubtful && doubtful->certain && columns.size() > 1) refuse(*doubtful, row.line);
    take_(std::move(row));
    return;
  }

  for (Doubt& doubt : doubts_) doubt.has_row |= doubt.header.has_row(line);
  const Cells words = split(line, {});
  const auto is_long = [](std::string_view word) { return word.size() > 100 && looks_like_value(word); };
  const bool is_item = line.size() > kLongestHeader || std::ranges::any_of(words.texts, is_long) ||
                       (words.size() == columns.size() && std::ranges::all_of(words.texts, looks_like_value)) ||
                       (header_ && words.size() == header_->width() && holds_value(line, columns));
  if (is_item || std::max(held_.size(), doubts_.size()) == kMostTitleLines) {
    begin_items();
    take_(std::move(row));
  } else {
    hold(std::move(row));
  }
}

void RowReader::hold(Row row) {
  if (auto header = DoubtfulHeader::parse(lines_.text(), format_.columns)) {
    doubts_.insert(doubts_.begin(), {.header = std::move(*header), .line = row.line});
  }
  held_.push_back(std::move(row));
}

void RowReader::release_held_lines() {
  for (const Doubt& doubt : doubts_) {
    if (doubt.has_row) refuse(doubt.header, doubt.line);
  }
  for (Row& row : std::exchange(held_, {})) take_(std::move(row));
}

void RowReader::begin_items() {
  for (const Doubt& doubt : doubts_) {
    if (doubt.has_row || doubt.header.known_names >= 2) refuse(doubt.header, doubt.line);
  }
  if (header_in_comment_ && !header_) {
    warn(*header_in_comment_, "this comment does not set the order of the columns; without its # it would");
  }
  release_held_lines();
  doubts_.clear();
  items_begun_ = true;
}

}  // namespace gpucrypt::cli
