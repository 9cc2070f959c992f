// Finds PEM blocks in text as people have it. libcrypto's own reader insists on the original line breaks.
// The text may be secret, and is not read in constant time; all copies of it are wiped.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt {

struct PemBlock {
  std::string label;  ///< "RSA PRIVATE KEY", say. Empty if the BEGIN line is damaged.
  /// If the block is encrypted as in RFC 1421: the cipher's name, a comma and the initial vector.
  std::string dek_info{};
  SecretBytes der{};
  /// Why the block cannot be read. Empty if it can.
  std::string problem{};
};

/// The blocks in order. What lies between them is ignored.
std::vector<PemBlock> find_pem_blocks(ByteView contents);

/// Nothing unless the whole text is base64: a block without its BEGIN and END lines.
std::optional<SecretBytes> decode_bare_base64(ByteView contents);

}  // namespace gpucrypt
