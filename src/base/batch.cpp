#include "gpucrypt/batch.hpp"

#include <string>

#include "gpucrypt/error.hpp"

namespace gpucrypt {

const std::array<std::uint8_t, 256> detail::kFailureMarks{};

Batch::Batch(std::initializer_list<detail::KeptView> strings) {
  views_.reserve(strings.size());
  for (const detail::KeptView& string : strings) {
    views_.push_back(string.view);
    if (string.owner) owners_.push_back(string.owner);
  }
}

Batch Batch::flat(const detail::KeptView& buffer, std::size_t width) {
  const ByteView bytes = buffer.view;
  if (width == 0 || bytes.size() % width != 0) {
    throw Error(ErrorCode::invalid_argument, "a buffer of " + std::to_string(bytes.size()) +
                                                 " bytes is not a whole number of items of width " +
                                                 std::to_string(width));
  }
  if (detail::status_of(bytes) != Status::ok) return {bytes};
  Batch batch;
  if (buffer.owner) batch.owners_.push_back(buffer.owner);
  batch.flat_ = bytes.data();
  batch.width_ = width;
  batch.flat_size_ = bytes.size() / width;
  return batch;
}

void Batch::append_copy(ByteView string) {
  if (detail::status_of(string) != Status::ok) return views_.push_back(string);
  if (!copies_) copies_ = std::make_shared<std::vector<SecretBytes>>();
  views_.emplace_back(copies_->emplace_back(string.begin(), string.end()));
}

}  // namespace gpucrypt
