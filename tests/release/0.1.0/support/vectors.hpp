// Public conformance vectors, which are not part of the project: JSON Lines files in the folder that
// GPUCRYPT_VECTORS names. Tests that read them have "Vectors" in their names.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "gpucrypt/bytes.hpp"

namespace gpucrypt::test {

/// One line of a file. Numbers and booleans are kept as their text.
struct Vector {
  std::map<std::string, std::string> fields;

  [[nodiscard]] bool has(const std::string& name) const { return fields.contains(name); }
  [[nodiscard]] const std::string& text(const std::string& name) const { return fields.at(name); }
  [[nodiscard]] Bytes bytes(const std::string& name) const;
};

/// None if GPUCRYPT_VECTORS is not set, and the test should then skip. Throws if it is set and the file has no cases.
std::vector<Vector> read_vectors(const std::string& file_name);

}  // namespace gpucrypt::test
