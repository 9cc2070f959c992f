// Digests of files, and the lines in which other programs print them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/io/text.hpp"
#include "gpucrypt/rsa_schemes.hpp"

namespace gpucrypt::cli {

/// Streams the file (see InputFile) through libcrypto.
Bytes digest_of_file(const std::string& path, rsa::Hash hash);

/// The digest of a line of sha256sum or its kin: `HEX  NAME`, `HEX *NAME`, `SHA256 (NAME) = HEX`, or the like from
/// `openssl dgst`. Nothing for any other line. Throws BadText if the line names another hash.
std::optional<SecretBytes> parse_checksum_line(std::string_view line, rsa::Hash hash);

/// The digest and the signature of such a line with a signature after it.
std::optional<std::vector<SecretBytes>> parse_signed_checksum_line(std::string_view line, rsa::Hash hash,
                                                                   Encoding encoding);

}  // namespace gpucrypt::cli
