#include "cli/io/cells.hpp"

#include <algorithm>

#include "cli/io/text.hpp"

namespace gpucrypt::cli {
namespace {

constexpr std::size_t kMostCells = 1 << 16;  // four times what Excel has

class Splitter {
 public:
  Splitter(std::string_view line, const Dialect& dialect)
      : line_(line), dialect_(dialect), in_runs_(dialect.separator == kAnySeparator || dialect.separator == kBlanks) {}

  Cells split() && {
    for (;; ++at_) {
      skip_padding();
      if (in_runs_ && at_ == line_.size()) break;
      if (at_comment()) {
        // A spreadsheet's error is no comment, nor is the start of the last cell that a header asks for.
        const bool awaited = dialect_.separator != kAnySeparator && cells_.size() == dialect_.comments_from;
        if (awaited || (in_runs_ && !spreadsheet_error(line_.substr(at_)).empty())) add(line_.substr(at_));
        break;
      }
      at_quote() ? read_quoted() : read_plain();
      if (cells_.problem != nullptr || at_ == line_.size() || !separates(at_)) break;
    }
    return std::move(cells_);
  }

 private:
  [[nodiscard]] bool is_blank(std::size_t at) const { return line_[at] == ' ' || line_[at] == '\t'; }

  [[nodiscard]] bool separates(std::size_t at) const {
    if (!in_runs_) return line_[at] == dialect_.separator;
    if (line_[at] != ',' && line_[at] != ';') return is_blank(at);
    return dialect_.separator == kAnySeparator || at + 1 == line_.size() || is_blank(at + 1);
  }

  [[nodiscard]] bool at_comment() const {
    return at_ < line_.size() && line_[at_] == '#' && cells_.size() >= dialect_.comments_from;
  }

  [[nodiscard]] bool at_quote() const {
    return at_ < line_.size() && (line_[at_] == '"' || (line_[at_] == '\'' && dialect_.single_quotes));
  }

  [[nodiscard]] bool at_cell_end() const { return at_ == line_.size() || separates(at_) || at_comment(); }

  void skip_padding() {
    while (at_ < line_.size() && (in_runs_ ? separates(at_) : is_blank(at_) && !separates(at_))) ++at_;
  }

  void read_plain() {
    const std::size_t start = at_;
    std::size_t end = start;
    // Long numbers take the inner loop: from '0' to 'z', only ';' can end a cell.
    do {
      while (end < line_.size() && line_[end] >= '0' && line_[end] <= 'z' && line_[end] != ';') ++end;
      at_ = end++;
    } while (!at_cell_end());
    add(line_.substr(start, at_ - start));
  }

  void read_quoted() {
    const std::size_t start = at_ + 1;
    const std::size_t closing = find_closing_quote(line_, start, line_[at_]);
    if (closing == std::string_view::npos) {
      cells_.problem = "a quote is not closed";
      cells_.in_quotes = true;
      return;
    }
    at_ = closing + 1;
    if (!in_runs_) skip_padding();
    if (at_cell_end()) {
      add(line_.substr(start, closing - start));
    } else {
      cells_.problem = "text follows a closing quote";
    }
  }

  void add(std::string_view text) {
    if (cells_.size() == kMostCells) cells_.problem = "the line has more than 65,536 fields";
    cells_.texts.push_back(trimmed(text));
  }

  std::string_view line_;
  Dialect dialect_;
  bool in_runs_;
  std::size_t at_ = 0;
  Cells cells_;
};

}  // namespace

bool Cells::empty_from(std::size_t first) const {
  return problem == nullptr && std::all_of(texts.begin() + static_cast<std::ptrdiff_t>(std::min(first, size())),
                                           texts.end(), [](std::string_view text) { return text.empty(); });
}

Cells split(std::string_view line, const Dialect& dialect) { return Splitter(line, dialect).split(); }

std::size_t find_closing_quote(std::string_view line, std::size_t from, char quote) {
  std::size_t at = line.find(quote, from);
  while (at != std::string_view::npos && line.substr(at + 1).starts_with(quote)) at = line.find(quote, at + 2);
  return at;
}

std::string_view spreadsheet_error(std::string_view text) {
  if (!text.starts_with('#')) return {};
  for (const std::string_view error : {"#N/A", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NAME?", "#NULL!"}) {
    if (text.starts_with(error)) return error;
  }
  return {};
}

}  // namespace gpucrypt::cli
