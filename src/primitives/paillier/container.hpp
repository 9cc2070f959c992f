// The binary form of keys and arrays, as docs/paillier.md gives it: a header, fields, and a SHA-256 of both.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

#include "gpucrypt/bytes.hpp"
#include "gpucrypt/error.hpp"

namespace gpucrypt::paillier {

enum class Content : std::uint8_t { public_key = 1, private_key = 2, array = 3, packed_array = 4 };

/// Fields may be secret, but for their lengths.
class ContainerWriter {
 public:
  explicit ContainerWriter(Content content);

  void number(std::uint64_t value);
  void field(ByteView bytes);
  /// A last field, which is never held here.
  void long_field(std::size_t length);

  [[nodiscard]] std::size_t size() const;
  /// Throws unless there are size() bytes. `fill` is given the place of the long field.
  void write(std::span<std::uint8_t> bytes, const std::function<void(std::span<std::uint8_t>)>& fill = {}) const;

 private:
  SecretBytes head_;
  std::size_t long_field_ = 0;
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
