// Any file gives rows in order, each an item or a problem, or is refused for its header.
// What is read prints and reads back the same.
#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "cli/io/row_reader.hpp"
#include "fuzz.hpp"

using namespace gpucrypt;
using namespace gpucrypt::cli;
using fuzz::require;

namespace {

Column number_column(const std::string& name, Radix radix) {
  return {{name}, [radix](std::string_view text) {
            SecretBytes number = parse_number(text, radix);
            SecretText printed;
            print_number(printed, number, radix);
            require(parse_number(printed, radix) == number, "a number reads back");
            return number;
          }};
}

Column bytes_column(const std::string& name, Encoding encoding) {
  return {{name}, [encoding](std::string_view text) {
            SecretBytes bytes = parse_bytes(text, encoding);
            SecretText printed;
            print_bytes(printed, bytes, encoding);
            require(parse_bytes(printed, encoding) == bytes, "bytes read back");
            return bytes;
          }};
}

void read_all(const std::string& path, const RowFormat& format) {
  InputFile file(path);
  TextReader text(file);
  LineReader lines(text);
  std::size_t last_line = 0;
  RowReader rows(lines, format, [&](const Row& row) {
    require(row.line > last_line, "rows come in order");
    require(!row.problem.empty() || row.values.size() == format.columns.size(), "an item has all its columns");
    last_line = row.line;
  });
  try {
    rows.read_all();
  } catch (const std::runtime_error& error) {
    require(std::string_view(error.what()).find("is not understood") != std::string_view::npos,
            "only a header stops it");
  }
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const int file = memfd_create("lines", 0);
  require(write(file, data, size) == static_cast<ssize_t>(size), "the input can be stored");
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  read_all(path, {{number_column("base", Radix::decimal), number_column("exponent", Radix::hex),
                   bytes_column("modulus", Encoding::hex)}});
  read_all(path, {{bytes_column("message", Encoding::base64url)}});
  close(file);
  return 0;
}
