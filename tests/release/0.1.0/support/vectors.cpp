#include "support/vectors.hpp"

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "support/numbers.hpp"

namespace gpucrypt::test {

Bytes Vector::bytes(const std::string& name) const { return from_hex(text(name)); }

std::vector<Vector> read_vectors(const std::string& file_name) {
  const char* folder = std::getenv("GPUCRYPT_VECTORS");
  if (folder == nullptr) return {};
  const std::string path = std::string(folder) + "/" + file_name;
  std::vector<Vector> vectors;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const nlohmann::json object = nlohmann::json::parse(line);
    Vector& vector = vectors.emplace_back();
    for (const auto& [name, value] : object.items()) {
      vector.fields[name] = value.is_string() ? value.get<std::string>() : value.dump();
    }
  }
  if (vectors.empty()) throw std::runtime_error("no vectors in " + path);
  return vectors;
}

}  // namespace gpucrypt::test
