#include "cli/io/output.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <system_error>

namespace gpucrypt::cli {

bool write_all(int descriptor, std::string_view text) noexcept {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
      continue;
    }
    if (errno != EAGAIN && errno != EINTR) return false;
    pollfd output{.fd = descriptor, .events = POLLOUT, .revents = 0};
    poll(&output, 1, -1);
  }
  return true;
}

void write_output(std::string_view text) {
  if (!write_all(STDOUT_FILENO, text))
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
}

void write_error(std::string_view text) noexcept { write_all(STDERR_FILENO, text); }

std::string with_commas(double value) {
  std::string digits = std::to_string(std::llround(value));
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

Progress::Progress() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

void Progress::show(std::size_t items_done, std::optional<double> fraction_done) {
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  if (!on_terminal_ || seconds < 1) return;
  hide();
  const auto done = static_cast<double>(items_done);
  write_error(with_commas(done) + " done, " + with_commas(done / seconds) + " a second");
  if (fraction_done) write_error(", " + std::to_string(static_cast<int>(100 * *fraction_done)) + "%");
  visible_ = true;
}

void Progress::hide() {
  if (visible_) write_error("\r\x1b[K");
  visible_ = false;
}

}  // namespace gpucrypt::cli
