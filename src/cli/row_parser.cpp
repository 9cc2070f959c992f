#include "cli/row_parser.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

namespace gpucrypt::cli {
namespace {

using Fields = std::vector<std::string_view>;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool is_separator(char c) { return c == ' ' || c == '\t' || c == ',' || c == ';'; }
bool ends_field(char c) { return is_separator(c) || c == '#'; }

// What a spreadsheet writes for a failed cell is no comment: skipping its row would shift all later answers.
bool starts_comment(std::string_view text) {
  for (const std::string_view error : {"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NAME?", "#NULL!"}) {
    if (text.starts_with(error)) throw BadText("a field holds the spreadsheet error " + std::string(error));
  }
  return text.starts_with('#');
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

Fields split(std::string_view line) {
  Fields fields;
  while (!line.empty() && !starts_comment(line)) {
    std::size_t length = 1;
    if (line.front() == '"' || line.front() == '\'') {
      const std::size_t closing = line.find(line.front(), 1);
      if (closing == std::string_view::npos) throw BadText("a quote is not closed");
      length = closing + 1;
      if (length < line.size() && !ends_field(line[length])) throw BadText("text follows a closing quote");
      fields.push_back(trimmed(line.substr(1, closing - 1)));
    } else if (!is_separator(line.front())) {
      fields.emplace_back(line.begin(), std::ranges::find_if(line, ends_field));
      length = fields.back().size();
    }
    line.remove_prefix(length);
  }
  return fields;
}

bool same_word(std::string_view field, std::string_view lower_case) {
  return std::ranges::equal(field, lower_case, [](unsigned char a, char b) { return std::tolower(a) == b; });
}

}  // namespace

RowParser::RowParser(std::vector<Column> columns)
    : columns_(std::move(columns)), positions_(columns_.size()), fields_in_a_row_(columns_.size()) {
  std::iota(positions_.begin(), positions_.end(), 0);
}

std::optional<std::vector<SecretBytes>> RowParser::parse(std::string_view line) {
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());    // any line, as after `cat a b`
  if (line.size() == 5 && same_word(line.substr(0, 4), "sep=")) return std::nullopt;  // Excel's hint
  Fields fields = split(line);
  if (!fields.empty() && starts_comment(fields.front())) return std::nullopt;
  if (fields_in_a_row_ > 1) {
    if (fields.size() == 1) fields = split(fields.front());  // a whole row in one spreadsheet cell
    if (std::ranges::all_of(fields, &std::string_view::empty)) return std::nullopt;
  }
  if (fields.empty() || take_as_header(fields)) return std::nullopt;

  if (fields.size() != fields_in_a_row_) {
    std::string names;
    for (const Column& column : columns_) names += (names.empty() ? "" : " ") + column.names.front();
    if (fields_in_a_row_ != columns_.size()) names = "as in the header";
    throw BadText("expected " + std::to_string(fields_in_a_row_) + (fields_in_a_row_ == 1 ? " field (" : " fields (") +
                  names + "), found " + std::to_string(fields.size()));
  }
  std::vector<SecretBytes> values;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    try {
      values.push_back(columns_[i].parse(fields[positions_[i]]));
    } catch (const BadText& problem) {
      throw BadText("the " + columns_[i].names.front() + " " + problem.what());
    }
  }
  return values;
}

bool RowParser::take_as_header(const Fields& fields) {
  std::vector<std::size_t> positions;
  for (const Column& column : columns_) {
    const auto names_it = [&](std::string_view field) {
      return std::ranges::any_of(column.names, [&](const std::string& name) { return same_word(field, name); });
    };
    const auto found = std::ranges::find_if(fields, names_it);
    if (found == fields.end()) return false;
    if (std::any_of(found + 1, fields.end(), names_it)) {
      throw BadText("the header names the " + column.names.front() + " twice");
    }
    positions.push_back(static_cast<std::size_t>(found - fields.begin()));
  }
  positions_ = std::move(positions);
  fields_in_a_row_ = fields.size();
  return true;
}

}  // namespace gpucrypt::cli
