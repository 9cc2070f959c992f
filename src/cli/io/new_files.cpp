#include "cli/io/new_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "base/signals_blocked.hpp"
#include "cli/io/output.hpp"

namespace gpucrypt::cli {
namespace {

constexpr const char* kPublicSuffix = ".pub";
constexpr mode_t kPrivateMode = 0600;
constexpr mode_t kPublicMode = 0644;

void require_written(bool succeeded, const std::string& path) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot write " + path);
}

std::string folder_of(const std::string& path) { return std::filesystem::path(path).parent_path() / "."; }

// Short, so that it fits wherever the file's own name does.
std::string temporary_name_beside(const std::string& path) {
  static unsigned made = 0;
  return folder_of(path) + "gpucrypt-" + std::to_string(getpid()) + "-" + std::to_string(++made);
}

// A file that has no name until it is complete, so that the kernel removes it however the process ends. NFS and FAT
// have no such files. There it has a temporary name, so signals must be blocked while it exists.
class NewFile {
 public:
  NewFile(std::string path, mode_t mode) : path_(std::move(path)) {
    const bool can_link = access("/proc/self/fd", X_OK) == 0;
    if (can_link) descriptor_ = open(folder_of(path_).c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    if (descriptor_ >= 0) return;
    temporary_ = temporary_name_beside(path_);
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    require_written(descriptor_ >= 0, path_);
  }
  NewFile(const NewFile&) = delete;
  NewFile& operator=(const NewFile&) = delete;
  ~NewFile() {
    close(descriptor_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
  }

  void fill(ByteView contents) const {
    const std::string_view text(reinterpret_cast<const char*>(contents.data()), contents.size());
    require_written(write_all(descriptor_, text) && fsync(descriptor_) == 0, path_);
  }

  // Fails if the name has been taken meanwhile.
  void create() {
    if (temporary_.empty()) {
      link_as(path_);
    } else if (link(temporary_.c_str(), path_.c_str()) != 0) {  // FAT has no links, and NFS no RENAME_NOREPLACE
      require_written(renameat2(AT_FDCWD, temporary_.c_str(), AT_FDCWD, path_.c_str(), RENAME_NOREPLACE) == 0, path_);
    }
  }

  // The part of replace() that takes room on the disk.
  void prepare_to_replace() {
    if (!temporary_.empty()) return;
    std::string name = temporary_name_beside(path_);
    link_as(name);
    temporary_ = std::move(name);
  }

  void replace() {
    prepare_to_replace();
    require_written(std::rename(temporary_.c_str(), path_.c_str()) == 0, path_);
  }

 private:
  void link_as(const std::string& name) const {
    const std::string self = "/proc/self/fd/" + std::to_string(descriptor_);
    require_written(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0, path_);
  }

  std::string path_;
  std::string temporary_;
  int descriptor_ = -1;
};

}  // namespace

void require_replaceable(const std::string& path, bool force) {
  if (path.empty()) throw std::invalid_argument("the name of the file to write is empty");
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) {
    require_written(errno == ENOENT, path);
    return;
  }
  if (!S_ISREG(status.st_mode)) throw std::invalid_argument(path + " exists, and is not an ordinary file");
  if (!force) throw std::invalid_argument(path + " exists; --force replaces it");
}

void write_new_file(const std::string& path, ByteView contents, bool force) {
  const SignalsBlocked blocked;
  NewFile file(path, kPublicMode);
  file.fill(contents);
  force ? file.replace() : file.create();
}

KeyPairFiles::KeyPairFiles(std::string path, bool force) : path_(std::move(path)), force_(force) {
  require_replaceable(path_, force);
  require_replaceable(path_ + kPublicSuffix, force);
  const SignalsBlocked blocked;
  NewFile(path_, kPrivateMode).fill("a trial");
}

void KeyPairFiles::write(ByteView private_key, ByteView public_key) const {
  const SignalsBlocked blocked;
  const std::string public_path = path_ + kPublicSuffix;
  NewFile private_file(path_, kPrivateMode);
  NewFile public_file(public_path, kPublicMode);
  private_file.fill(private_key);
  public_file.fill(public_key);

  if (!force_) {
    public_file.create();
    try {
      private_file.create();
    } catch (...) {
      unlink(public_path.c_str());
      throw;
    }
    return;
  }

  // Two names cannot change at once. The old public key goes first, so that it never lies beside the new private one.
  public_file.prepare_to_replace();
  const std::string old_public = temporary_name_beside(path_);
  require_written(std::rename(public_path.c_str(), old_public.c_str()) == 0 || errno == ENOENT, public_path);
  try {
    private_file.replace();
  } catch (...) {
    std::rename(old_public.c_str(), public_path.c_str());
    throw;
  }
  unlink(old_public.c_str());
  public_file.replace();
}

KeyPairFolder::KeyPairFolder(std::string folder, std::size_t count, bool force)
    : folder_(std::move(folder)), force_(force) {
  if (!std::filesystem::is_directory(folder_) && mkdir(folder_.c_str(), S_IRWXU) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make the folder " + folder_);
  const KeyPairFiles first(path_of(1), force);
  for (std::size_t number = 2; number <= count; ++number) {
    require_replaceable(path_of(number), force);
    require_replaceable(path_of(number) + kPublicSuffix, force);
  }
}

void KeyPairFolder::write(std::size_t number, ByteView private_key, ByteView public_key) const {
  KeyPairFiles(path_of(number), force_).write(private_key, public_key);
}

std::string KeyPairFolder::path_of(std::size_t number) const {
  return std::filesystem::path(folder_) / ("key-" + std::to_string(number) + ".pem");
}

}  // namespace gpucrypt::cli
