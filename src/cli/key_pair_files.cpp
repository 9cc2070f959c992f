#include "cli/key_pair_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace gpucrypt::cli {
namespace {

constexpr const char* kPublicSuffix = ".pub";

// Always a new file, so that it has the mode asked for and no link is followed. It is removed unless kept.
class NewFile {
 public:
  NewFile(const std::string& path, mode_t mode, bool replace)
      : path_(path),
        written_path_(replace ? path + ".new" + std::to_string(getpid()) : path),
        descriptor_(open(written_path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) {
    require(descriptor_ >= 0);
  }
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile() {
    close(descriptor_);
    if (!kept_) unlink(written_path_.c_str());
  }

  void fill(ByteView contents) const {
    while (!contents.empty()) {
      const ssize_t count = ::write(descriptor_, contents.data(), contents.size());
      require(count > 0);
      contents = contents.subspan(static_cast<std::size_t>(count));
    }
    require(fsync(descriptor_) == 0);
  }

  void keep() {
    require(std::rename(written_path_.c_str(), path_.c_str()) == 0);
    kept_ = true;
  }

 private:
  void require(bool succeeded) const {
    if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot write " + path_);
  }

  std::string path_;
  std::string written_path_;
  int descriptor_;
  bool kept_ = false;
};

}  // namespace

KeyPairFiles::KeyPairFiles(std::string path, bool force) : path_(std::move(path)), force_(force) {
  for (const std::string& file : {path_, path_ + kPublicSuffix}) {
    struct stat status{};
    if (lstat(file.c_str(), &status) != 0) continue;
    if (!S_ISREG(status.st_mode)) throw std::invalid_argument(file + " exists, and is not an ordinary file");
    if (!force) throw std::invalid_argument(file + " exists; --force replaces it");
  }
}

void KeyPairFiles::write(ByteView private_key, ByteView public_key) const {
  NewFile private_file(path_, 0600, force_);
  NewFile public_file(path_ + kPublicSuffix, 0644, force_);
  private_file.fill(private_key);
  public_file.fill(public_key);
  private_file.keep();
  public_file.keep();
}

}  // namespace gpucrypt::cli
