#include <nanobind/ndarray.h>

#include "gpucrypt/paillier_array.hpp"
#include "python/bindings/items.hpp"

namespace gpucrypt::python {
namespace {

using paillier::EncryptedArray;
using paillier::EncryptionKey;
using paillier::PackedArray;
using paillier::Plain;
using Scale = std::optional<unsigned>;
using Bound = std::optional<Plain>;
using Positions = std::vector<std::size_t>;

template <class T>
Plain plain_of(const nb::ndarray<const T, nb::ndim<1>, nb::c_contig>& numbers, const paillier::Shape& shape) {
  return {std::span(numbers.data(), numbers.size()), shape};
}

// The shape, the scale, and the values: doubles, or with a scale of 0 big-endian integers of one length.
nb::typed<nb::tuple, Positions, unsigned, nb::bytearray> values_of(const paillier::Decrypted& decrypted) {
  SecretBytes bytes;
  run_without_gil([&] {
    if (decrypted.scale() == 0) {
      for (const ByteView integer : decrypted.signed_bytes()) bytes.insert(bytes.end(), integer.begin(), integer.end());
    } else {
      const std::vector<double> doubles = decrypted.doubles();
      const ByteView view(doubles.data(), doubles.size() * sizeof(double));
      bytes.assign(view.begin(), view.end());
    }
  });
  return nb::make_tuple(decrypted.shape(), decrypted.scale(), nb::bytearray(bytes.data(), bytes.size()));
}

template <class Array>
nb::class_<Array> bind_array_type(nb::module_& module, const char* name) {
  return nb::class_<Array>(module, name)
      .def_static("parse",
                  [](const Engine& engine, const nb::bytes& bytes) {
                    const ByteView view = view_of(bytes);
                    return without_gil([&] { return Array::parse(engine, view); });
                  })
      .def("serialize",
           [](const Array& array, bool rerandomize) {
             // Python allows writing into new bytes that were made from no contents, which saves a copy.
             nb::bytes bytes(static_cast<const void*>(nullptr), array.serialized_size());
             const std::span room(reinterpret_cast<std::uint8_t*>(PyBytes_AsString(bytes.ptr())), bytes.size());
             run_without_gil([&] { array.serialize_into(room, {rerandomize}); });
             return bytes;
           })
      .def("serialized_size", &Array::serialized_size)
      .def(
          "rerandomized",
          [](const Array& array, nb::handle progress) {
            return without_gil([&] { return array.rerandomized(); }, progress);
          },
          nb::arg().none())
      .def(
          "decrypt",
          [](const Array& array, const Engine& engine, const paillier::PrivateKey& key, nb::handle progress) {
            return values_of(without_gil([&] { return decrypt(engine, key, array); }, progress));
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def("on", released(&Array::on))
      .def("key", &Array::key)
      .def("shape", [](const Array& array) -> Positions { return array.shape(); })
      .def("scale", &Array::scale)
      .def("scaled_bound", [](const Array& array) { return integer_of(array.scaled_bound()); })
      .def("plus", released(&Array::operator+))
      .def("minus", released(static_cast<Array (Array::*)(const Array&) const>(&Array::operator-)))
      .def("negated", released(static_cast<Array (Array::*)() const>(&Array::operator-)))
      .def("sum", [](const Array& array, std::size_t axis) { return without_gil([&] { return array.sum(axis); }); })
      .def("cumsum",
           [](const Array& array, std::size_t axis) { return without_gil([&] { return array.cumsum(axis); }); })
      .def("bincount", released(&Array::bincount))
      .def("take", released(&Array::take));
}

using WithPlain = EncryptedArray (*)(const EncryptedArray&, const Plain&, const paillier::Encoding&);

void bind_plain_operation(nb::class_<EncryptedArray>& type, const char* name, WithPlain operation) {
  type.def(
      name,
      [operation](const EncryptedArray& array, const Plain& plain, Scale scale, const Bound& bound,
                  nb::handle progress) {
        return without_gil([&] { return operation(array, plain, {scale, bound}); }, progress);
      },
      nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg().none());
}

void bind_paillier_arrays(nb::module_& module) {
  nb::class_<Plain>(module, "Plain")
      .def_static("of_float64", &plain_of<double>)
      .def_static("of_int64", &plain_of<std::int64_t>)
      .def_static("of_uint64", &plain_of<std::uint64_t>)
      .def_static("of_signed_bytes", [](const Items& integers, const paillier::Shape& shape) {
        return Plain::from_signed_bytes(integers.batch(), shape);
      });

  bind_array_type<PackedArray>(module, "PackedArray").def("values_per_ciphertext", &PackedArray::values_per_ciphertext);

  auto type = bind_array_type<EncryptedArray>(module, "EncryptedArray");
  bind_plain_operation(type, "add", [](auto& x, auto& plain, auto& how) { return x.add(plain, how); });
  bind_plain_operation(type, "subtract", [](auto& x, auto& plain, auto& how) { return x.subtract(plain, how); });
  bind_plain_operation(type, "multiply", [](auto& x, auto& plain, auto& how) { return x.multiply(plain, how); });
  bind_plain_operation(type, "divide", [](auto& x, auto& plain, auto& how) { return x.divide(plain, how); });
  bind_plain_operation(type, "matmul", [](auto& x, auto& plain, auto& how) { return matmul(x, plain, how); });
  bind_plain_operation(type, "rmatmul", [](auto& x, auto& plain, auto& how) { return matmul(plain, x, how); });
  type.def("reshape", &EncryptedArray::reshape)
      .def("with_bound", &EncryptedArray::with_bound)
      .def("broadcast_to", released(&EncryptedArray::broadcast_to))
      .def("transpose", released(&EncryptedArray::transpose))
      .def("ciphertexts",
           [](const EncryptedArray& array, bool rerandomize) {
             return without_gil([&] { return array.ciphertexts({rerandomize}); });
           })
      .def_static("concatenate",
                  [](const std::vector<EncryptedArray>& arrays, std::size_t axis) {
                    return without_gil([&] { return concatenate(arrays, axis); });
                  })
      .def_static(
          "from_ciphertexts",
          [](const Engine& engine, const paillier::PublicKey& key, const Items& ciphertexts,
             const paillier::Shape& shape, Scale scale, const Bound& bound, const std::vector<int>& scales) {
            return without_gil([&] {
              return EncryptedArray::from_ciphertexts(engine, key, ciphertexts.batch(), shape, {scale, bound}, scales);
            });
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg());
}

void bind_paillier(nb::module_& module) {
  using paillier::PrivateKey;
  using paillier::PublicKey;

  nb::class_<PublicKey>(module, "PublicKey")
      .def_static("of_n", [](const Items& n) { return PublicKey(n[0]); })
      .def_static("parse", [](const nb::bytes& bytes) { return PublicKey::parse(view_of(bytes)); })
      .def("serialize", [](const PublicKey& key) { return bytes_of(key.serialize()); })
      .def("n", [](const PublicKey& key) { return integer_of(key.n()); })
      .def("has_short_randomness", &PublicKey::has_short_randomness)
      .def("for_encryption", [](const PublicKey& key) { return EncryptionKey(key); });

  nb::class_<PrivateKey>(module, "PrivateKey")
      .def_static("generate",
                  [](const Engine& engine, std::size_t bits, bool short_randomness) {
                    return without_gil([&] { return PrivateKey::generate(engine, bits, {short_randomness}); });
                  })
      .def_static("from_primes",
                  [](const Engine& engine, const Items& p, const Items& q) {
                    return without_gil([&] { return PrivateKey::from_primes(engine, p[0], q[0]); });
                  })
      .def_static("parse",
                  [](const Engine& engine, const nb::bytes& bytes) {
                    const ByteView view = view_of(bytes);
                    return without_gil([&] { return PrivateKey::parse(engine, view); });
                  })
      .def("serialize", [](const PrivateKey& key) { return bytes_of(ByteArgument(key.serialize())); })
      .def("public_key", &PrivateKey::public_key)
      .def("p", [](const PrivateKey& key) { return integer_of(ByteArgument(key.p())); })
      .def("q", [](const PrivateKey& key) { return integer_of(ByteArgument(key.q())); })
      .def("for_encryption", [](const PrivateKey& key) { return EncryptionKey(key); })
      .def("raw_decrypt", [](const PrivateKey& key, const Engine& engine, const Items& ciphertexts) {
        return without_gil([&] { return raw_decrypt(engine, key, ciphertexts.numbers()); });
      });

  bind_paillier_arrays(module);

  nb::class_<EncryptionKey>(module, "EncryptionKey")
      .def("raw_encrypt",
           [](const EncryptionKey& key, const Engine& engine, const Items& plaintexts) {
             return without_gil([&] { return raw_encrypt(engine, key, plaintexts.numbers()); });
           })
      .def(
          "encrypt",
          [](const EncryptionKey& key, const Engine& engine, const Plain& values, Scale scale, const Bound& bound,
             bool is_short, nb::handle progress) {
            return without_gil([&] { return encrypt(engine, key, values, {scale, bound, is_short}); }, progress);
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg().none())
      .def(
          "encrypt_packed",
          [](const EncryptionKey& key, const Engine& engine, const Plain& values, std::size_t additions, Scale scale,
             const Bound& bound, bool is_short, nb::handle progress) {
            return without_gil([&] { return encrypt_packed(engine, key, values, additions, {scale, bound, is_short}); },
                               progress);
          },
          nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(), nb::arg().none());
}

const Binding kPaillierBinding("paillier", bind_paillier);

}  // namespace
}  // namespace gpucrypt::python
