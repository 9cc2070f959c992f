// A request whose input is a failed item of an earlier call. It fails in the same way, as in a batch call.
#include "base/failed_input.hpp"
#include "queue/make_request.hpp"

namespace gpucrypt::detail {

std::optional<Request> request_for_failed(std::initializer_list<ByteView> inputs) {
  for (const ByteView input : inputs) {
    const Status status = status_of(input);
    if (status == Status::ok) continue;
    return make_request(
        {}, [](std::size_t count) { return Workload{.items = count, .item_seconds = 1e-7, .has_cuda_kernel = false}; },
        [](const Engine& /*engine*/, const Each<Status>& statuses, Outputs& outputs) {
          ResultsWriter writer(outputs.results, statuses.size(), [](std::size_t /*item*/) { return std::size_t{0}; });
          for (std::size_t i = 0; i < statuses.size(); ++i)
            writer.fail(i, statuses[i], failed_input_message(statuses[i]));
        },
        status);
  }
  return std::nullopt;
}

}  // namespace gpucrypt::detail
