#include "cli/line_reader.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

namespace gpucrypt::cli {
namespace {

constexpr std::size_t kReadSize = 1 << 16;
constexpr int kPauseMilliseconds = 20;

}  // namespace

LineReader::LineReader(const std::string& path) : name_("standard input") {
  if (!path.empty() && path != "-") {
    name_ = "'" + path + "'";
    file_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file_ < 0) throw std::system_error(errno, std::generic_category(), "cannot open " + name_);
  }
  struct stat status{};
  if (fstat(file_, &status) == 0 && S_ISREG(status.st_mode)) file_size_ = static_cast<std::size_t>(status.st_size);
}

LineReader::~LineReader() {
  if (file_ != STDIN_FILENO) close(file_);
}

std::optional<LineReader::Line> LineReader::next() {
  while (!collect_line() && !at_end_) read_more();
  if (!line_complete_ && line_.empty()) return std::nullopt;
  line_handed_out_ = true;
  return Line{.number = ++line_number_, .text = line_, .too_long = line_too_long_};
}

bool LineReader::would_wait() {
  while (!collect_line() && !at_end_) {
    pollfd input{.fd = file_, .events = POLLIN, .revents = 0};
    if (poll(&input, 1, kPauseMilliseconds) == 0) return true;
    read_more();
  }
  return false;
}

std::optional<double> LineReader::fraction_read() const {
  if (file_size_ == 0) return std::nullopt;
  const std::size_t ahead = (text_.size() - position_) * (encoding_ == Encoding::bytes ? 1 : 2);
  return std::min(1.0, static_cast<double>(bytes_read_ - ahead) / static_cast<double>(file_size_));
}

// Moves decoded text into line_, and says whether that reached the line's end.
bool LineReader::collect_line() {
  if (std::exchange(line_handed_out_, false)) {
    line_.clear();
    line_complete_ = line_too_long_ = false;
  }
  if (line_complete_ || position_ == text_.size()) return line_complete_;
  if (std::exchange(after_carriage_return_, false) && text_[position_] == '\n') ++position_;

  const std::string_view rest = std::string_view(text_).substr(position_);
  const auto* const end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view piece(rest.begin(), end);
  line_too_long_ |= line_.size() + piece.size() > kLongestLine;
  if (!line_too_long_) line_ += piece;
  position_ += piece.size();
  if (end != rest.end()) {
    ++position_;
    after_carriage_return_ = *end == '\r';
    line_complete_ = true;
  }
  return line_complete_;
}

void LineReader::read_more() {
  const std::size_t kept = undecoded_.size();
  undecoded_.resize(kept + kReadSize);
  ssize_t count = 0;
  do {
    count = read(file_, undecoded_.data() + kept, kReadSize);
  } while (count < 0 && errno == EINTR);
  if (count < 0) throw std::system_error(errno, std::generic_category(), "cannot read " + name_);
  undecoded_.resize(kept + static_cast<std::size_t>(count));
  bytes_read_ += static_cast<std::size_t>(count);
  at_end_ = count == 0;
  decode();
}

// Only ASCII means anything in a line, so any other UTF-16 unit becomes one byte that no field accepts.
void LineReader::decode() {
  text_.clear();
  position_ = 0;
  if (encoding_ == Encoding::not_yet_known) {
    if (!at_end_ && (undecoded_ == "\xff" || undecoded_ == "\xfe")) return;
    encoding_ = undecoded_.starts_with("\xff\xfe")   ? Encoding::utf16_little
                : undecoded_.starts_with("\xfe\xff") ? Encoding::utf16_big
                                                     : Encoding::bytes;
    if (encoding_ != Encoding::bytes) undecoded_.erase(0, 2);
  }
  if (encoding_ == Encoding::bytes) {
    text_.swap(undecoded_);
    return;
  }
  const std::size_t low = encoding_ == Encoding::utf16_little ? 0 : 1;
  for (std::size_t i = 0; i + 1 < undecoded_.size(); i += 2) {
    text_ += undecoded_[i + 1 - low] == 0 ? undecoded_[i + low] : '?';
  }
  undecoded_.erase(0, 2 * text_.size());
  if (at_end_ && !undecoded_.empty()) text_ += '?';
}

}  // namespace gpucrypt::cli
