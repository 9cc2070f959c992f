#include "cpu/plain_kernels.hpp"

#include <stdexcept>

#include "base/secret.hpp"
#include "kernels/cpu/fp64_integer_sums.hpp"
#include "kernels/cpu/fp64_pair.hpp"
#include "kernels/cpu/fp64_two_digits.hpp"
#include "kernels/cpu/plain_lanes.hpp"
#include "kernels/cpu/radix52_two_digits.hpp"

void gpucrypt::assert_bound(bool holds, const char* bound) {
  if (!declassify(holds)) throw std::logic_error(bound);
}

namespace gpucrypt::test {

constinit const LaneKernel kPlainFp64PairKernel = fp64::Pair<PlainDoubles>::kernel("plain_fp64_pair");
constinit const LaneKernel kPlainFp64Kernel =
    fp64::Montgomery<PlainDoubles>::kernel("plain_fp64", &kPlainFp64PairKernel);
constinit const LaneKernel kPlainIntegerSumsKernel = fp64::IntegerMontgomery<PlainWords>::kernel("plain_integer_sums");
constinit const LaneKernel kPlainLoneKernel = radix52::Lone<PlainWords>::kernel("plain_lone");
constinit const LaneKernel kPlainPairKernel = radix51::Pair<PlainWords>::kernel("plain_pair", &kPlainLoneKernel);
constinit const LaneKernel kPlainRadix52Kernel =
    radix52::Montgomery<PlainWords>::kernel("plain_radix52", &kPlainPairKernel);
constinit const TwoDigitKernel kPlainFp64TwoDigits = fp64::TwoDigits<PlainDoubles>::kernel("plain_fp64");
constinit const TwoDigitKernel kPlainRadix52TwoDigits = radix52::TwoDigits<PlainWords>::kernel("plain_radix52");

}  // namespace gpucrypt::test
