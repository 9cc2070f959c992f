#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "gpucrypt/engine.hpp"

namespace gpucrypt {

using LogHook = decltype(EngineOptions::log);

/// Gives the hook, if there is one, these words as one line. Hold no lock, since it may ask for the counters.
inline void log_line(const LogHook& hook, std::initializer_list<std::string_view> words) noexcept {
  if (!hook) return;
  try {
    std::string line;
    for (const std::string_view part : words) line += part;
    hook(line);
  } catch (...) {  // NOLINT(bugprone-empty-catch): there is nowhere left to report to
  }
}

}  // namespace gpucrypt
