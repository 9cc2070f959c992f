#include "gpucrypt/engine.hpp"

#include "engine/engine_core.hpp"

namespace gpucrypt {

Engine::Engine() : Engine(EngineOptions{}) {}

Engine::Engine(const EngineOptions& options) : core_(std::make_shared<EngineCore>(options)) {}

const EngineOptions& Engine::options() const noexcept { return core_->options(); }

Counters Engine::counters() const { return core_->counters(); }

EngineInfo Engine::info() const { return core_->info(); }

const char* version() noexcept { return GPUCRYPT_VERSION; }

}  // namespace gpucrypt
