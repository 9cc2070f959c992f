#include "cli/io/input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace gpucrypt::cli {
namespace {

constexpr std::size_t kReadSize = 1 << 16;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

}  // namespace

bool is_standard_input(const std::string& path) { return path.empty() || path == "-" || path == "/dev/stdin"; }

InputFile::InputFile(const std::string& path) {
  if (!is_standard_input(path)) {
    name_ = "'" + path + "'";
    descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + name_);
    owned_ = true;
  }
  struct stat status{};
  if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = static_cast<std::size_t>(status.st_size);
}

InputFile::~InputFile() {
  if (owned_) close(descriptor_);
}

std::size_t InputFile::read(std::span<char> buffer) {
  for (;;) {
    const ssize_t count = ::read(descriptor_, buffer.data(), buffer.size());
    if (count >= 0) {
      bytes_read_ += static_cast<std::size_t>(count);
      return static_cast<std::size_t>(count);
    }
    if (errno != EAGAIN && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot read " + name_);
    }
    pollfd input{.fd = descriptor_, .events = POLLIN, .revents = 0};
    poll(&input, 1, -1);
  }
}

bool InputFile::ready_within(std::chrono::milliseconds wait) const {
  pollfd input{.fd = descriptor_, .events = POLLIN, .revents = 0};
  return poll(&input, 1, std::max(0, static_cast<int>(wait.count()))) > 0;
}

std::optional<double> InputFile::fraction_read() const {
  if (!size_ || *size_ == 0) return std::nullopt;
  return std::min(1.0, static_cast<double>(bytes_read_) / static_cast<double>(*size_));
}

TextReader::TextReader(InputFile& file, std::function<void()> before_read)
    : file_(file), before_read_(std::move(before_read)), raw_(kReadSize, 0) {}

std::string_view TextReader::next() {
  while (!at_end_) {
    if (before_read_) before_read_();
    const std::size_t count = file_.read(std::span(raw_).subspan(kept_));
    at_end_ = count == 0;
    kept_ += count;
    const std::string_view bytes(raw_.data(), kept_);
    if (at_start_ && !at_end_ && (bytes == "\xff" || bytes == "\xfe")) continue;
    if (std::exchange(at_start_, false) && (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff"))) {
      iconv_t converter = iconv_open("UTF-8", "UTF-16");
      if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        throw std::system_error(errno, std::generic_category(), "this system's iconv cannot read UTF-16");
      }
      utf16_.reset(converter);
      converted_.resize(2 * kReadSize);  // two bytes become at most three
    }
    const std::string_view text = utf16_ ? convert() : bytes.substr(0, std::exchange(kept_, 0));
    if (!text.empty()) return text;
  }
  return {};
}

// What is not UTF-16 becomes a question mark, which no field accepts, so that only its own line fails.
std::string_view TextReader::convert() {
  char* in = raw_.data();
  char* out = converted_.data();
  std::size_t room = converted_.size();
  while (iconv(utf16_.get(), &in, &kept_, &out, &room) == SIZE_MAX && (errno == EILSEQ || at_end_)) {
    const std::size_t unit = std::min<std::size_t>(2, kept_);
    in += unit;
    kept_ -= unit;
    *out++ = '?';
    --room;
  }
  std::memmove(raw_.data(), in, kept_);
  return {converted_.data(), out};
}

bool LineReader::next() {
  line_.clear();
  length_ = 0;
  first_number_ = last_number_ + 1;
  return append_line(0, "");
}

bool LineReader::join_next(std::size_t drop, std::string_view joint) { return !too_long() && append_line(drop, joint); }

std::string_view LineReader::text() const {
  // Any line may have the mark, as after `cat a b`.
  return std::string_view(line_).substr(line_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

bool LineReader::append_line(std::size_t drop, std::string_view joint) {
  bool begun = false;
  while (!unread_.empty() || !(unread_ = source_.next()).empty()) {
    if (std::exchange(after_carriage_return_, false) && unread_.front() == '\n') {
      unread_.remove_prefix(1);
      continue;
    }
    if (!std::exchange(begun, true)) {
      line_.resize(line_.size() - drop);
      append(joint);
      ++last_number_;
    }
    const auto* const end = std::ranges::find_if(unread_, [](char c) { return c == '\n' || c == '\r'; });
    append({unread_.begin(), end});
    unread_ = {end, unread_.end()};
    if (unread_.empty()) continue;
    after_carriage_return_ = *end == '\r';
    unread_.remove_prefix(1);
    break;
  }
  return begun;
}

void LineReader::append(std::string_view piece) {
  length_ += piece.size();
  if (length_ > kEndlessLine && !source_.file().is_ordinary()) {
    throw std::runtime_error("line " + std::to_string(first_number_) + " seems endless; a line may be no longer than " +
                             std::to_string(kLongestLine >> 20) + " MiB");
  }
  if (too_long()) return;
  // Growing by steps would hold a long line twice. Pages cost nothing until they are written.
  if (length_ > 16 * kReadSize && line_.capacity() < kLongestLine) line_.reserve(kLongestLine);
  line_ += piece;
}

SecretText read_password(const std::string& path) {
  constexpr std::size_t kLongestPassword = 1 << 16;
  SecretText line;
  try {
    InputFile file(path);
    for (char c = 0; file.read({&c, 1}) == 1 && c != '\n' && c != '\r'; line += c) {
      if (c == 0) throw std::invalid_argument(path + " holds a zero byte; save the password as UTF-8, not UTF-16");
      if (line.size() == kLongestPassword) {
        throw std::invalid_argument(path + " is no password file: its first line is longer than 64 KiB");
      }
    }
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot read " + path);
  }
  if (line.starts_with(kByteOrderMark)) line.erase(0, kByteOrderMark.size());
  return line;
}

}  // namespace gpucrypt::cli
