#include "mlkem/wide_twin.hpp"

#include "kernels/cpu/mlkem/make_kernels.hpp"

namespace gpucrypt::test {

constinit const mlkem::Kernels kMlKemWideTwin = mlkem::make_kernels<64>("wide twin");

}  // namespace gpucrypt::test
