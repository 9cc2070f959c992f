// Files and pipes as bytes, as text and as lines, in bounded memory that is wiped.
#pragma once

#include <iconv.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cli/io/text.hpp"

namespace gpucrypt::cli {

bool is_standard_input(const std::string& path);

/// A file or pipe, blocking or not. Failures throw std::system_error.
class InputFile {
 public:
  /// An empty path or "-" is standard input.
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Waits for at least one byte, and says how many came: 0 at the end.
  std::size_t read(std::span<char> buffer);
  /// Whether read() can go on now, or becomes able to within `wait`.
  [[nodiscard]] bool ready_within(std::chrono::milliseconds wait) const;
  /// An ordinary file has an end, and no writer to wait for.
  [[nodiscard]] bool is_ordinary() const { return size_.has_value(); }
  [[nodiscard]] std::optional<double> fraction_read() const;

 private:
  std::string name_ = "standard input";
  int descriptor_ = 0;
  bool owned_ = false;
  std::optional<std::size_t> size_;
  std::size_t bytes_read_ = 0;
};

/// A file's text in pieces. After a UTF-16 byte order mark it is converted to UTF-8; other bytes pass as they are.
class TextReader {
 public:
  /// `before_read` is called whenever the file is about to be read, which may wait.
  explicit TextReader(InputFile& file, std::function<void()> before_read = {});

  /// Valid until the next call. Empty only at the end.
  std::string_view next();
  [[nodiscard]] const InputFile& file() const { return file_; }

 private:
  std::string_view convert();

  InputFile& file_;
  std::function<void()> before_read_;
  SecretText raw_;
  std::size_t kept_ = 0;  // bytes at the start of raw_ that are not yet passed on
  SecretText converted_;
  bool at_start_ = true;
  bool at_end_ = false;
  std::unique_ptr<void, int (*)(iconv_t)> utf16_{nullptr, iconv_close};
};

/// Lines that end in LF, CRLF or CR.
class LineReader {
 public:
  static constexpr std::size_t kLongestLine = std::size_t{64} << 20;
  /// A pipe or device whose line is still going on after this much is taken to be endless, and next() throws.
  static constexpr std::size_t kEndlessLine = 4 * kLongestLine;

  explicit LineReader(TextReader& source) : source_(source) {}

  /// Moves to the next line. False at the end of the input.
  bool next();
  /// Adds the next line to this one, with `joint` in place of this one's last `drop` bytes. False at the end of the
  /// input, or if the line is too long.
  bool join_next(std::size_t drop, std::string_view joint);

  /// Without a byte order mark. Valid until the next move or join.
  [[nodiscard]] std::string_view text() const;
  /// If so, text() is only the line's start.
  [[nodiscard]] bool too_long() const { return length_ > kLongestLine; }
  [[nodiscard]] std::size_t first_number() const { return first_number_; }
  [[nodiscard]] std::size_t last_number() const { return last_number_; }

 private:
  bool append_line(std::size_t drop, std::string_view joint);
  void append(std::string_view piece);

  TextReader& source_;
  std::string_view unread_;
  SecretText line_;
  std::size_t length_ = 0;
  std::size_t first_number_ = 0;
  std::size_t last_number_ = 0;
  bool after_carriage_return_ = false;
};

/// The file's first line, as in `openssl -passin file:`. Nothing after that line is read.
SecretText read_password(const std::string& path);

}  // namespace gpucrypt::cli
