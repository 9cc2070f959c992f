#pragma once

#include <gpucrypt/gpucrypt.hpp>
#include <string>

namespace jwt {

/// The counters and histograms, in Prometheus's text format 0.0.4.
std::string prometheus_text(const gpucrypt::QueueCounters& queue, const gpucrypt::Counters& engine);

}  // namespace jwt
