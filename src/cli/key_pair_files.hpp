#pragma once

#include <string>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt::cli {

/// The files that `keygen` writes: PATH, which only its owner may read, and PATH.pub.
class KeyPairFiles {
 public:
  /// Throws if either exists, unless `force`. So make this before the key, which may take minutes.
  KeyPairFiles(std::string path, bool force);

  /// If writing fails, it throws and leaves the files as they were.
  void write(ByteView private_key, ByteView public_key) const;

 private:
  std::string path_;
  bool force_;
};

}  // namespace gpucrypt::cli
