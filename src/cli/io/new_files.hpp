// Files that appear whole or not at all.
#pragma once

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

}  // namespace gpucrypt::cli
