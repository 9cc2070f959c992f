#include "gpucrypt/residues.hpp"

#include "python/bindings/items.hpp"

namespace gpucrypt::python {
namespace {

bool all_residues_ok(const residues::Residues& x) {
  for (std::size_t item = 0; item < x.size(); ++item) {
    if (x.status(item) != Status::ok) return false;
  }
  return true;
}

void bind_residues(nb::module_& module) {
  using residues::FixedBase;
  using residues::Modulus;
  using residues::Residues;

  nb::class_<Residues>(module, "Residues")
      .def("__len__", &Residues::size)
      .def("all_ok", &all_residues_ok)
      .def("values", released(&Residues::values))
      .def("multiply", released(&Residues::operator*))
      .def("add", released(&Residues::operator+))
      .def("subtract", released(&Residues::operator-))
      .def("inverse", released(&Residues::inverse))
      .def("gather", released(&Residues::gather))
      .def("prod_along", released(&Residues::prod_along))
      .def("prod_by", released(&Residues::prod_by))
      .def("pow", [](const Residues& x, const Items& exponents,
                     std::size_t bits) { return without_gil([&] { return x.pow(exponents.numbers(), bits); }); })
      .def("multi_pow",
           [](const Residues& x, const Items& exponents, std::size_t bits) {
             return without_gil([&] { return x.multi_pow(exponents.numbers(), bits); });
           })
      .def("multi_pow_vartime", [](const Residues& x, const Items& exponents) {
        return without_gil([&] { return x.multi_pow_vartime(exponents.numbers()); });
      });

  nb::class_<FixedBase>(module, "FixedBase").def("pow", [](const FixedBase& table, const Items& exponents) {
    return without_gil([&] { return table.pow(exponents.numbers()); });
  });

  nb::class_<Modulus>(module, "Modulus")
      .def("__init__",
           [](Modulus* modulus, const Engine& engine, const Items& value) { new (modulus) Modulus(engine, value[0]); })
      .def("residues",
           [](const Modulus& modulus, const Items& values) {
             return without_gil([&] { return modulus.residues(values.numbers()); });
           })
      .def("fixed_base", [](const Modulus& modulus, const Items& base, std::size_t bits) {
        return without_gil([&] { return modulus.fixed_base(base[0], bits); });
      });
}

const Binding kResiduesBinding("residues", bind_residues);

}  // namespace
}  // namespace gpucrypt::python
