#include "primitives/paillier/container.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "base/limbs.hpp"
#include "primitives/rsa/hash.hpp"

namespace gpucrypt::paillier {
namespace {

constexpr std::string_view kMagic = "GPUCPAIL";
constexpr std::uint8_t kFormatVersion = 1;
constexpr std::size_t kDigestBytes = 32;

std::string name_of(Content content) {
  switch (content) {
    case Content::public_key:
      return "a Paillier public key";
    case Content::private_key:
      return "a Paillier private key";
    case Content::array:
      return "an encrypted array";
    case Content::packed_array:
      return "a packed array";
  }
  return "something that this release does not know";
}

}  // namespace

ContainerWriter::ContainerWriter(Content content) : head_(kMagic.begin(), kMagic.end()) {
  head_.push_back(kFormatVersion);
  head_.push_back(static_cast<std::uint8_t>(content));
}

void ContainerWriter::number(std::uint64_t value) {
  head_.resize(head_.size() + sizeof value);
  store_limbs(std::span(head_).last(sizeof value), {&value, 1});
}

void ContainerWriter::field(ByteView bytes) {
  number(bytes.size());
  head_.insert(head_.end(), bytes.begin(), bytes.end());
}

void ContainerWriter::long_field(std::size_t length) {
  number(length);
  long_field_ = length;
}

std::size_t ContainerWriter::size() const { return head_.size() + long_field_ + kDigestBytes; }

void ContainerWriter::write(std::span<std::uint8_t> bytes,
                            const std::function<void(std::span<std::uint8_t>)>& fill) const {
  if (bytes.size() != size()) {
    throw Error(ErrorCode::invalid_argument,
                "the binary form takes " + std::to_string(size()) + " bytes, not " + std::to_string(bytes.size()));
  }
  std::ranges::copy(head_, bytes.begin());
  if (fill) fill(bytes.subspan(head_.size(), long_field_));
  const rsa::Digest digest(rsa::Hash::sha256, {bytes.first(size() - kDigestBytes)});
  std::ranges::copy(digest, bytes.last(kDigestBytes).begin());
}

ContainerReader::ContainerReader(ByteView bytes, Content expected) : rest_(bytes), expected_(expected) {
  if (bytes.size() < kMagic.size() || !std::ranges::equal(take(kMagic.size()), ByteView(kMagic)))
    refuse("it does not start with " + std::string(kMagic));
  const ByteView header = take(2);
  if (header[0] != kFormatVersion) {
    refuse("it has format version " + std::to_string(header[0]) + ", and this release reads version " +
           std::to_string(kFormatVersion));
  }
  if (rest_.size() < kDigestBytes) refuse("it is cut short");
  rest_ = rest_.first(rest_.size() - kDigestBytes);
  const rsa::Digest digest(rsa::Hash::sha256, {bytes.first(bytes.size() - kDigestBytes)});
  if (declassify(mask_if_same(digest, bytes.last(kDigestBytes))) == 0)
    refuse("its checksum is wrong, so it is damaged or cut short");
  if (const auto content = static_cast<Content>(header[1]); content != expected) refuse("it is " + name_of(content));
}

ByteView ContainerReader::take(std::size_t length) {
  if (length > rest_.size()) refuse("it is cut short");
  return std::exchange(rest_, rest_.subspan(length)).first(length);
}

std::uint64_t ContainerReader::number() {
  std::uint64_t value = 0;
  load_limbs({&value, 1}, take(sizeof value));
  return value;
}

ByteView ContainerReader::field() { return take(number()); }

void ContainerReader::finish() const {
  if (!rest_.empty()) refuse("it has bytes after its last field");
}

void ContainerReader::refuse(const std::string& cause) const {
  const bool is_key = expected_ == Content::public_key || expected_ == Content::private_key;
  throw Error(is_key ? ErrorCode::bad_key : ErrorCode::invalid_argument,
              "this cannot be read as " + name_of(expected_) + ": " + cause);
}

}  // namespace gpucrypt::paillier
