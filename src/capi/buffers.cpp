#include "capi/buffers.hpp"

#include <algorithm>
#include <cstdint>

namespace gpucrypt::capi {
namespace {

// No object is larger.
constexpr auto kMostBytes = static_cast<std::size_t>(PTRDIFF_MAX);

std::size_t total_bytes(std::size_t count, std::size_t width, const char* name) {
  if (width != 0 && count > kMostBytes / width)
    refuse(std::string(name) + ": count times width is larger than any memory");
  return count * width;
}

std::vector<ByteView> views_of(const gpucrypt_input& input, const char* name) {
  total_bytes(input.count, input.width, name);
  if (input.data != nullptr && input.count != 0 && input.width == 0 && input.lengths == nullptr)
    refuse(std::string(name) + ": data has neither a width nor lengths; for empty items, data is NULL");
  std::vector<ByteView> views;
  views.reserve(input.count);
  for (std::size_t i = 0, offset = 0; i < input.count; ++i) {
    const std::size_t length = input.lengths != nullptr ? input.lengths[i] : input.width;
    if (length > (input.width != 0 ? input.width : kMostBytes - offset)) {
      refuse(std::string(name) + ": item " + std::to_string(i) + " is longer than " +
             (input.width != 0 ? "the width" : "any memory"));
    }
    if (input.data == nullptr && length != 0) refuse(std::string(name) + ": data is NULL");
    views.emplace_back(input.data != nullptr ? static_cast<const std::uint8_t*>(input.data) + offset : nullptr, length);
    offset += input.width != 0 ? input.width : length;
  }
  return views;
}

}  // namespace

void require_one_or_each(std::size_t given, std::size_t count, const char* name) {
  if (given == 1 || given == count) return;
  refuse(std::string("the count of ") + name + " is " + std::to_string(given) + ", and the call's is " +
         std::to_string(count) + ": give one, or one for each item");
}

void require_items(std::size_t given, std::size_t count, const char* name) {
  if (given != 0 && count == 0) refuse(std::string("the call's count is 0, but that of ") + name + " is not");
}

Batch batch_of(const gpucrypt_input* input, std::size_t count, const char* name) {
  const auto& [data, given, width, lengths] = required(input, name);
  require_one_or_each(given, count, name);
  require_items(given, count, name);
  if (given != count) return std::vector(count, views_of(*input, name).front());
  if (lengths != nullptr || width == 0 || data == nullptr) return views_of(*input, name);
  return Batch::flat({data, total_bytes(count, width, name)}, width);
}

modexp::Numbers numbers_of(const gpucrypt_input* input, std::size_t count, const char* name) {
  if (required(input, name).count == 1) return ByteView(views_of(*input, name).front());
  return batch_of(input, count, name);
}

Output::Output(const gpucrypt_output* output, const char* name) : output_(required(output, name)), name_(name) {
  if (output_.statuses != nullptr) std::fill_n(output_.statuses, count(), GPUCRYPT_STATUS_ENGINE_FAILURE);
}

void Output::expect(Room room, Lengths lengths) {
  if (total_bytes(count(), output_.width, name_) != 0 && output_.data == nullptr)
    refuse(std::string(name_) + ": data is NULL");
  room_ = std::move(room);
  const bool has_lengths = output_.lengths != nullptr;
  if (lengths == Lengths::secret && !has_lengths && count() != 0)
    refuse(std::string(name_) + ": the results differ in length, but lengths is NULL");
  for (std::size_t i = 0; i < count(); ++i) {
    const std::size_t needed = room_(i);
    if (needed == output_.width || (needed < output_.width && has_lengths)) continue;
    refuse(std::string(name_) + ": item " + std::to_string(i) + " takes " + std::to_string(needed) +
           " bytes, but the width is " + std::to_string(output_.width) +
           (needed < output_.width ? " and lengths is NULL" : ""));
  }
}

gpucrypt_error Output::write(const Results& results) const {
  std::size_t first_failed = 0;
  while (first_failed < count() && results.ok(first_failed)) ++first_failed;
  // First, since nothing may throw once the caller's buffers have changed.
  const std::string message =
      first_failed < count() ? "item " + std::to_string(first_failed) + ": " + results.message(first_failed) : "";

  auto* slot = static_cast<std::uint8_t*>(output_.data);
  for (std::size_t i = 0; i < count(); ++i, slot += output_.width) {
    // The whole room, which holds zeros after a shorter result.
    std::fill(std::copy_n(results[i].data(), results.ok(i) ? room_(i) : 0, slot), slot + output_.width, 0);
    if (output_.lengths != nullptr) output_.lengths[i] = results[i].size();
    if (output_.statuses != nullptr) output_.statuses[i] = static_cast<gpucrypt_status>(results.status(i));
  }
  return first_failed < count() ? fail(GPUCRYPT_ERROR_ITEM_FAILED, message) : GPUCRYPT_OK;
}

}  // namespace gpucrypt::capi
