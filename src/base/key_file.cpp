#include "base/key_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "gpucrypt/error.hpp"

namespace gpucrypt {
namespace {

// Not stdio, whose buffer would not be wiped.
class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path)
      : descriptor_(checked(TEMP_FAILURE_RETRY(open(path.c_str(), O_RDONLY | O_CLOEXEC)))) {}
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { close(descriptor_); }

  /// 0 at the end of the file.
  [[nodiscard]] std::size_t read_some(std::span<std::uint8_t> room) const {
    return static_cast<std::size_t>(checked(TEMP_FAILURE_RETRY(read(descriptor_, room.data(), room.size()))));
  }

 private:
  static int checked(ssize_t result) {
    if (result < 0) throw Error(ErrorCode::io, std::generic_category().message(errno));
    return static_cast<int>(result);
  }

  int descriptor_;
};

}  // namespace

SecretBytes read_key_file(const std::filesystem::path& path, std::size_t most_bytes) {
  constexpr std::size_t kPiece = 8192;
  const InputFile file(path);
  SecretBytes bytes;
  for (std::size_t count = 1; count != 0 && bytes.size() <= most_bytes;) {
    const std::size_t had = bytes.size();
    bytes.resize(std::min(had + kPiece, most_bytes + 1));
    count = file.read_some(std::span(bytes).subspan(had));
    bytes.resize(had + count);
  }
  return bytes;
}

}  // namespace gpucrypt
