#pragma once

/// Marks the public symbols. Everything else in the library is hidden.
#define GPUCRYPT_API __attribute__((visibility("default")))
