#include "metrics.hpp"

#include <cstdint>
#include <sstream>

namespace jwt {
namespace {

void describe(std::ostream& out, const char* name, const char* type, const char* help) {
  out << "# HELP " << name << ' ' << help << "\n# TYPE " << name << ' ' << type << '\n';
}

void write_counter(std::ostream& out, const char* name, const char* help, std::uint64_t value) {
  describe(out, name, "counter", help);
  out << name << ' ' << value << '\n';
}

// Each of Prometheus's buckets includes those before it. `per_unit` of the histogram's values make one of the metric's.
void write_histogram(std::ostream& out, const char* name, const char* help, const gpucrypt::Histogram& histogram,
                     double per_unit) {
  const auto scaled = [&](std::uint64_t value) { return static_cast<double>(value) / per_unit; };
  describe(out, name, "histogram", help);
  std::uint64_t count = 0;
  for (std::size_t bucket = 0; bucket + 1 < histogram.counts.size(); ++bucket) {
    count += histogram.counts[bucket];
    out << name << "_bucket{le=\"" << scaled(gpucrypt::Histogram::upper_bound(bucket)) << "\"} " << count << '\n';
  }
  count += histogram.counts.back();
  out << name << "_bucket{le=\"+Inf\"} " << count << '\n';
  out << name << "_sum " << scaled(histogram.sum) << '\n' << name << "_count " << count << '\n';
}

}  // namespace

std::string prometheus_text(const gpucrypt::QueueCounters& queue, const gpucrypt::Counters& engine) {
  std::ostringstream out;
  out.precision(15);
  write_counter(out, "gpucrypt_requests_accepted_total", "Requests that the queue took.", queue.accepted);
  write_counter(out, "gpucrypt_requests_refused_total", "Requests that found the queue full.", queue.refused);
  write_counter(out, "gpucrypt_requests_completed_total", "Requests that have a result.", queue.completed);
  write_histogram(out, "gpucrypt_wait_seconds", "How long a request waited for its batch.", queue.wait_microseconds,
                  1e6);
  write_histogram(out, "gpucrypt_batch_size", "Requests in a batch.", queue.batch_sizes, 1);
  write_counter(out, "gpucrypt_cpu_items_total", "Items that the CPU computed.", engine.cpu_items);
  write_counter(out, "gpucrypt_cuda_items_total", "Items that a GPU computed.", engine.cuda_items);
  write_counter(out, "gpucrypt_cuda_failures_total", "How often a GPU failed.", engine.cuda_failures);
  write_counter(out, "gpucrypt_faults_total", "Results that failed their check.", engine.faults);
  return out.str();
}

}  // namespace jwt
