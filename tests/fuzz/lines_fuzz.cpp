// Any file gives lines in order, each an item, nothing or BadText. What is read prints and reads back the same.
#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "cli/line_reader.hpp"
#include "cli/row_parser.hpp"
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

Column bytes_column(const std::string& name) {
  return {{name}, [](std::string_view text) {
            SecretBytes bytes = parse_bytes(text);
            SecretText printed;
            print_bytes(printed, bytes);
            require(parse_bytes(printed) == bytes, "bytes read back");
            return bytes;
          }};
}

void read_all(const std::string& path, const std::vector<Column>& columns) {
  LineReader reader(path);
  RowParser parser(columns);
  for (std::size_t number = 1; const auto line = reader.next(); ++number) {
    require(line->number == number && line->text.find_first_of("\r\n") == std::string_view::npos, "lines are lines");
    try {
      const auto values = parser.parse(line->text);
      require(!values || values->size() == columns.size(), "an item has all its columns");
    } catch (const BadText& problem) {
      require(*problem.what() != 0, "a bad line has a cause");
    }
  }
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const int file = memfd_create("lines", 0);
  require(write(file, data, size) == static_cast<ssize_t>(size), "the input can be stored");
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  read_all(path,
           {number_column("base", Radix::decimal), number_column("exponent", Radix::hex), bytes_column("modulus")});
  read_all(path, {bytes_column("message")});
  close(file);
  return 0;
}
