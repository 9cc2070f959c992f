#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <gpucrypt/gpucrypt.hpp>
#include <optional>
#include <string_view>

namespace jwt {

enum class Algorithm : std::uint8_t { rs256, ps256 };

/// Gives the signature of a text, or nothing if the server is too busy. Any number of threads may call it at once.
using Signer = std::function<std::optional<gpucrypt::SecretBytes>(Algorithm, std::string_view text)>;

/// The same work without libgpucrypt, to compare with.
Signer openssl_signer(const std::filesystem::path& key_file);

}  // namespace jwt
