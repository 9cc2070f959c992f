// Reading a file that may hold a private key.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt {

/// The contents, of which no other copy is made. The file may be a pipe, or endless: reading stops after
/// `most_bytes` + 1, so a longer result means that it is too long. Throws ErrorCode::io, without the file's name.
SecretBytes read_key_file(const std::filesystem::path& path, std::size_t most_bytes);

/// Key::parse() of the contents, with the file's name in any Error.
template <class Key, class Options>
Key load_key_file(const std::filesystem::path& file, std::size_t most_bytes, const Options& options) {
  // Messages name the file, and a key must not get into a log that way.
  if (file.native().find("-----BEGIN") != std::string::npos || file.native().find("\"kty\"") != std::string::npos) {
    throw Error(ErrorCode::invalid_argument, "a key's text was given in place of its file's name");
  }
  try {
    return Key::parse(read_key_file(file, most_bytes), options);
  } catch (const Error& error) {
    throw Error(error.code(), file.native() + ": " + error.what());
  }
}

}  // namespace gpucrypt
