#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/text.hpp"

namespace gpucrypt::cli {

/// The lines of a file or pipe, in bounded memory. Lines end in LF, CRLF or CR. The text is ASCII or UTF-8, or UTF-16
/// if it starts with that byte order mark.
class LineReader {
 public:
  static constexpr std::size_t kLongestLine = std::size_t{64} << 20;

  struct Line {
    std::size_t number;
    std::string_view text;  ///< valid until the next call
    bool too_long;          ///< and `text` is only its start
  };

  /// An empty path or "-" is standard input. Throws if the file cannot be opened.
  explicit LineReader(const std::string& path);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;
  ~LineReader();

  /// Nothing at the end of the input.
  std::optional<Line> next();
  /// Whether next() would have to wait for a writer that has paused.
  bool would_wait();
  /// How far the reading has come, from 0 to 1, if the input has a size.
  [[nodiscard]] std::optional<double> fraction_read() const;

 private:
  enum class Encoding : std::uint8_t { not_yet_known, bytes, utf16_little, utf16_big };

  bool collect_line();
  void read_more();
  void decode();

  std::string name_;
  int file_ = 0;
  std::size_t file_size_ = 0;
  std::size_t bytes_read_ = 0;
  bool at_end_ = false;
  Encoding encoding_ = Encoding::not_yet_known;
  SecretText undecoded_;
  SecretText text_;
  std::size_t position_ = 0;  // in text_

  SecretText line_;
  std::size_t line_number_ = 0;
  bool line_complete_ = false;
  bool line_handed_out_ = false;
  bool line_too_long_ = false;
  bool after_carriage_return_ = false;
};

}  // namespace gpucrypt::cli
