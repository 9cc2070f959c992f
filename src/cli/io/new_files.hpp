// Files that appear whole or not at all.
#pragma once

#include <cstddef>
#include <string>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt::cli {

/// Throws if `path` exists, unless it is an ordinary file and `force` is set.
void require_replaceable(const std::string& path, bool force);

/// Writes a file that anyone may read. If that fails, it throws and leaves what was there.
void write_new_file(const std::string& path, ByteView contents, bool force);

/// The files that `keygen` writes: PATH, which only its owner may read, and PATH.pub.
class KeyPairFiles {
 public:
  /// Throws if the folder cannot be written, or if either file exists and `force` is not set. So make this before the
  /// key, which may take minutes.
  KeyPairFiles(std::string path, bool force);

  /// If writing fails, it throws and leaves the files as they were. Signals wait until it is done. SIGKILL, which
  /// cannot wait, leaves no cut file under either name and no pair that does not match.
  void write(ByteView private_key, ByteView public_key) const;

 private:
  std::string path_;
  bool force_;
};

/// The files that `keygen --count` writes: FOLDER/key-1.pem, FOLDER/key-1.pem.pub, and so on.
class KeyPairFolder {
 public:
  /// Makes the folder, for its owner alone, if there is none. Throws as KeyPairFiles would for any of the pairs.
  KeyPairFolder(std::string folder, std::size_t count, bool force);

  /// As KeyPairFiles::write. Numbers start at 1.
  void write(std::size_t number, ByteView private_key, ByteView public_key) const;

 private:
  [[nodiscard]] std::string path_of(std::size_t number) const;

  std::string folder_;
  bool force_;
};

}  // namespace gpucrypt::cli
