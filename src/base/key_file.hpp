// Reading a file that may hold a private key.
#pragma once

#include <cstddef>
#include <filesystem>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt {

/// The contents, of which no other copy is made. The file may be a pipe, or endless: reading stops after
/// `most_bytes` + 1, so a longer result means that it is too long. Throws ErrorCode::io, without the file's name.
SecretBytes read_key_file(const std::filesystem::path& path, std::size_t most_bytes);

}  // namespace gpucrypt
