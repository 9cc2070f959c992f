// The binary form of keys and arrays, as docs/paillier.md gives it: a header, fields, and a SHA-256 of both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt::paillier {

enum class Content : std::uint8_t { public_key = 1, private_key = 2, array = 3, packed_array = 4 };

/// Fields may be secret, but for their lengths. `Storage` is Bytes or SecretBytes.
template <class Storage>
class ContainerWriter {
 public:
  explicit ContainerWriter(Content content);

  void number(std::uint64_t value);
  void field(ByteView bytes);
  /// Starts a last field of this length, which append() then fills.
  void open_field(std::size_t length);
  void append(ByteView bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }
  Storage finish() &&;

 private:
  Storage bytes_;
};

/// Every fault throws, with ErrorCode::bad_key if a key was expected, and otherwise with ErrorCode::invalid_argument.
class ContainerReader {
 public:
  ContainerReader(ByteView bytes, Content expected);

  std::uint64_t number();
  ByteView field();
  /// Checks that nothing is left.
  void finish() const;
  [[noreturn]] void refuse(const std::string& cause) const;

 private:
  ByteView take(std::size_t length);

  ByteView rest_;
  Content expected_;
};

}  // namespace gpucrypt::paillier
