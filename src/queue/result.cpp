#include <new>
#include <string>
#include <tuple>

#include "queue/request.hpp"

namespace gpucrypt {

std::string Result::message() const { return detail_.empty() ? std::string(describe(status_)) : detail_; }

ByteView Result::bytes() const& {
  if (!ok()) throw Error(ErrorCode::item_failed, "the request failed: " + message());
  return {buffer_.data(), buffer_.empty() ? 0 : length_};  // empty after a move
}

SecretBytes Result::bytes() const&& {
  const ByteView view = bytes();
  return {view.begin(), view.end()};
}

SecretBytes Result::secret() const {
  std::ignore = bytes();
  if (secret_.empty()) throw Error(ErrorCode::invalid_argument, "only a KEM's request has a shared secret");
  return secret_;
}

Result detail::QueueAccess::result(const Outputs& outputs, std::size_t item, std::size_t room) {
  const auto& [results, secrets] = outputs;
  if (!results.ok(item)) return failure(results.status(item), results.message(item));
  Result result;
  result.buffer_.assign(results[item].data(), results[item].data() + room);
  result.length_ = results[item].size();
  if (!secrets.empty()) result.secret_.assign(secrets[item].begin(), secrets[item].end());
  return result;
}

Result detail::QueueAccess::failure(Status status, std::string_view detail) noexcept {
  Result result;
  result.status_ = status;
  try {
    result.detail_ = detail;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the status is enough
  }
  return result;
}

}  // namespace gpucrypt
