// The one request of every primitive: one item's arguments to a batch call. src/primitives/ntru/requests.cpp is the
// shortest example.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "queue/request.hpp"

namespace gpucrypt::detail {

/// All of it is public. Requests of one call share a batch if the first three agree: see Kind.
struct RequestShape {
  std::size_t size_class = 0;
  std::size_t exponent_bytes = 0;
  std::size_t method = 0;
  /// See RequestState::result_room().
  std::size_t result_room = 0;
};

/// How a request keeps an argument.
template <class Argument>
using KeptArgument = std::conditional_t<std::derived_from<Argument, ByteView>, SecretBytes, Argument>;

/// One kept argument of all requests in a batch. It makes a Batch or a OneOrEach.
template <class T>
using Each = std::vector<std::conditional_t<std::same_as<T, SecretBytes>, ByteView, std::reference_wrapper<const T>>>;

template <class WorkloadOf, class Call, class... Arguments>
class RequestFor final : public RequestState {
 public:
  template <class... Given>
  RequestFor(const RequestShape& shape, WorkloadOf workload_of, Call call, Given&&... arguments)
      : RequestState({typeid(RequestFor), shape.size_class, shape.exponent_bytes, shape.method}, shape.result_room),
        workload_of_(std::move(workload_of)),
        call_(std::move(call)),
        arguments_(keep(std::forward<Given>(arguments))...) {}

  [[nodiscard]] Workload workload(std::size_t count) const override { return workload_of_(count); }

  void compute(const Engine& engine, std::span<const RequestState* const> batch, Outputs& outputs) const override {
    [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      std::tuple<Each<Arguments>...> each;
      (std::get<kIndex>(each).reserve(batch.size()), ...);
      for (const RequestState* request : batch) {
        const auto& arguments = static_cast<const RequestFor*>(request)->arguments_;
        (std::get<kIndex>(each).emplace_back(std::get<kIndex>(arguments)), ...);
      }
      call_(engine, std::get<kIndex>(each)..., outputs);
    }(std::index_sequence_for<Arguments...>());
  }

 private:
  // A handle is only passed on, since each copy of one costs two atomic operations.
  template <class Given>
  static decltype(auto) keep(Given&& argument) {
    if constexpr (std::derived_from<std::remove_cvref_t<Given>, ByteView>) {
      return SecretBytes(argument.begin(), argument.end());
    } else {
      return std::forward<Given>(argument);
    }
  }

  WorkloadOf workload_of_;
  Call call_;
  std::tuple<Arguments...> arguments_;
};

/// A request with copies of the arguments, which may be secret. If one is a failed item, it fails in the same way.
///
///   workload_of(count)                 the Workload of so many such requests
///   call(engine, each..., outputs)     makes the batch call, from an Each for every argument
///
/// Both are lambdas. A batch runs the `call` of its first request, so what that captures must follow from the shape.
template <class WorkloadOf, class Call, class... Arguments>
  requires std::is_class_v<Call>
Request make_request(const RequestShape& shape, WorkloadOf workload_of, Call call, Arguments&&... arguments) {
  const auto bytes_of = []<class T>(const T& argument) -> ByteView {
    if constexpr (std::derived_from<T, ByteView>) return argument;
    return {};
  };
  if (const auto failed = request_for_failed({bytes_of(arguments)...})) return *failed;
  return QueueAccess::request(
      std::make_shared<RequestFor<WorkloadOf, Call, KeptArgument<std::remove_cvref_t<Arguments>>...>>(
          shape, std::move(workload_of), std::move(call), std::forward<Arguments>(arguments)...));
}

}  // namespace gpucrypt::detail
