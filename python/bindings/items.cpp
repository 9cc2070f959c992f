#include "python/bindings/items.hpp"

#include <algorithm>
#include <string_view>

#include "gpucrypt/results.hpp"

namespace gpucrypt::python {
namespace {

void check_signals_at(std::size_t item) {
  if (item % 1024 == 1023 && PyErr_CheckSignals() != 0) nb::raise_python_error();
}

// Calls take(value, name_it) for each, where name_it() says which it is.
template <class Take>
void for_each_value(const Values& values, const std::string& name, bool shared, const Take& take) {
  if (shared && values.size() != 1) throw nb::value_error("only one item can be shared");
  for (std::size_t item = 0; item < values.size(); ++item) {
    check_signals_at(item);
    take(nb::object(values[item]), [&] { return shared ? name : name + "[" + std::to_string(item) + "]"; });
  }
}

[[noreturn]] void refuse_type(const std::string& name, std::string_view wanted, nb::handle value) {
  PyErr_Clear();
  throw nb::type_error((name + " must be " + std::string(wanted) + ", not " + nb::inst_name(value).c_str()).c_str());
}

class Buffer {
 public:
  explicit Buffer(nb::handle value) : valid_(PyObject_GetBuffer(value.ptr(), &buffer_, PyBUF_FULL_RO) == 0) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    if (valid_) PyBuffer_Release(&buffer_);
  }

  // A NumPy number has a buffer too, and an array of wider ones would depend on the processor's byte order.
  [[nodiscard]] bool is_byte_string() const { return valid_ && buffer_.itemsize == 1 && buffer_.ndim == 1; }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(buffer_.len); }
  void copy_to(std::span<std::uint8_t> out) {
    if (!out.empty() && PyBuffer_ToContiguous(out.data(), &buffer_, buffer_.len, 'C') != 0) nb::raise_python_error();
  }

 private:
  Py_buffer buffer_{};
  bool valid_;
};

bool is_bytes_like(nb::handle value) {
  return PyBytes_Check(value.ptr()) || PyByteArray_Check(value.ptr()) || PyMemoryView_Check(value.ptr());
}

void store_magnitude(std::span<std::uint8_t> out, nb::handle magnitude) {
#if PY_VERSION_HEX >= 0x030d0000
  constexpr int kForm = Py_ASNATIVEBYTES_BIG_ENDIAN | Py_ASNATIVEBYTES_UNSIGNED_BUFFER;
  const auto outcome = PyLong_AsNativeBytes(magnitude.ptr(), out.data(), std::ssize(out), kForm);
#else
  const int outcome = _PyLong_AsByteArray(reinterpret_cast<PyLongObject*>(magnitude.ptr()), out.data(), out.size(),
                                          /*little_endian=*/0, /*is_signed=*/0);
#endif
  if (outcome < 0) nb::raise_python_error();
}

// Each item's value, or None if it failed, and the exception of each that did.
template <class Value>
using Outcome = std::pair<nb::typed<nb::list, Value>, nb::typed<nb::dict, int, nb::object>>;

// An item with the status `answer` has a value too.
template <class Value, class ValueOf>
Outcome<Value> outcome_of(const Results& results, const ValueOf& value_of, Status answer = Status::ok) {
  nb::list values;
  nb::dict failures;
  for (std::size_t item = 0; item < results.size(); ++item) {
    check_signals_at(item);
    if (results.ok(item) || results.status(item) == answer) {
      values.append(value_of(item));
    } else {
      values.append(nb::none());
      failures[nb::int_(item)] = exception_of(results.status(item), results.message(item));
    }
  }
  return {values, failures};
}

Outcome<bool> verdicts_of(const Results& results, Status no) {
  return outcome_of<bool>(results, [&](std::size_t item) { return results.ok(item); }, no);
}

}  // namespace

// Blocks never move, and double up to a limit, so that neither one item nor a million cost much more than their bytes.
std::span<std::uint8_t> Items::Storage::append(std::size_t bytes) {
  constexpr std::size_t kLargestBlock = std::size_t{1} << 20;
  if (blocks.empty() || blocks.back().capacity() - blocks.back().size() < bytes) {
    const std::size_t usual = blocks.empty() ? 1 : std::min(2 * blocks.back().capacity(), kLargestBlock);
    blocks.emplace_back().reserve(std::max(bytes, usual));
  }
  SecretBytes& block = blocks.back();
  block.resize(block.size() + bytes);
  const std::span<std::uint8_t> room = std::span(block).last(bytes);
  views.emplace_back(room);
  return room;
}

Items::Items(std::shared_ptr<const Storage> storage, bool shared)
    : storage_(std::move(storage)), views_(storage_->views), signs_(storage_->signs), shared_(shared) {}

Items Items::integers(const Values& values, const std::string& name, bool shared, bool may_be_negative,
                      std::size_t width) {
  const auto storage = std::make_shared<Storage>();
  const nb::int_ zero(0);
  for_each_value(values, name, shared, [&](const nb::object& value, const auto& name_it) {
    if (is_bytes_like(value)) {
      Buffer buffer(value);
      if (!buffer.is_byte_string()) refuse_type(name_it(), "an integer", value);
      buffer.copy_to(storage->append(std::max(buffer.size(), width)).last(buffer.size()));
      storage->signs.push_back(0);
      return;
    }
    nb::object number = nb::steal(PyNumber_Index(value.ptr()));
    if (!number.is_valid() && PyErr_ExceptionMatches(PyExc_TypeError) == 0) nb::raise_python_error();
    if (!number.is_valid()) refuse_type(name_it(), "an integer", value);
    const bool negative = number < zero;
    if (negative && !may_be_negative) throw nb::value_error((name_it() + " is negative").c_str());
    if (negative) number = -number;
    const auto bits = static_cast<std::size_t>(_PyLong_NumBits(number.ptr()));
    store_magnitude(storage->append(std::max({(bits + 7) / 8, width, std::size_t{1}})), number);
    storage->signs.push_back(negative ? 1 : 0);
  });
  return {storage, shared};
}

Items Items::strings(const Values& values, const std::string& name, bool shared) {
  const auto storage = std::make_shared<Storage>();
  for_each_value(values, name, shared, [&](const nb::object& value, const auto& name_it) {
    Buffer buffer(value);
    if (!buffer.is_byte_string()) refuse_type(name_it(), "a bytes-like object", value);
    buffer.copy_to(storage->append(buffer.size()));
  });
  return {storage, shared};
}

std::size_t Items::longest_bytes() const {
  std::size_t longest = 0;
  for (const ByteView view : views_) longest = std::max(longest, view.size());
  return longest;
}

Items Items::part(std::size_t first, std::size_t last) const {
  if (shared_) return *this;
  if (first > last || last > size()) throw nb::index_error("there are no such items");
  Items some = *this;
  some.views_ = views_.subspan(first, last - first);
  if (!signs_.empty()) some.signs_ = signs_.subspan(first, last - first);
  return some;
}

nb::int_ integer_of(ByteView big_endian) {
  PyObject* number = _PyLong_FromByteArray(big_endian.data(), big_endian.size(), /*little_endian=*/0, /*is_signed=*/0);
  if (number == nullptr) nb::raise_python_error();
  return nb::steal<nb::int_>(number);
}

nb::object exception_of(Status status, const std::string& message) {
  const bool is_ours = status == Status::fault || status == Status::engine_failure || status == Status::abandoned;
  return (is_ours ? device_error() : nb::handle(PyExc_ValueError))(message);
}

void bind_items(nb::module_& module) {
  nb::class_<Items>(module, "Items")
      .def_static("integers", &Items::integers)
      .def_static("strings", &Items::strings)
      .def("__len__", &Items::size)
      .def("__getitem__",
           [](const Items& items, const nb::slice& part) {
             const auto [first, last, step, count] = part.compute(items.size());
             return items.part(static_cast<std::size_t>(first), static_cast<std::size_t>(first) + count);
           })
      .def_prop_ro("shared", &Items::shared)
      .def_prop_ro("longest_bytes", &Items::longest_bytes)
      .def_prop_ro("has_negative", [](const Items& items) { return std::ranges::count(items.signs(), 1) != 0; })
      .def("first_bytes", [](const Items& items) { return bytes_of(items.part(0, 1)[0]); })
      .def("to_integers", [](const Items& items) -> nb::typed<nb::list, int> {
        nb::list numbers;
        for (std::size_t item = 0; item < items.signs().size(); ++item) {
          check_signals_at(item);
          const nb::object magnitude = integer_of(items[item]);
          numbers.append(items.signs()[item] != 0 ? -magnitude : magnitude);
        }
        return numbers;
      });

  nb::class_<Results>(module, "Results")
      .def("integers",
           [](const Results& results) {
             return outcome_of<int>(results, [&](std::size_t item) { return integer_of(results[item]); });
           })
      .def("strings",
           [](const Results& results) {
             return outcome_of<nb::bytes>(results, [&](std::size_t item) { return bytes_of(results[item]); });
           })
      .def("signature_verdicts", [](const Results& results) { return verdicts_of(results, Status::bad_signature); })
      .def("prime_verdicts", [](const Results& results) { return verdicts_of(results, Status::not_prime); });
}

}  // namespace gpucrypt::python
