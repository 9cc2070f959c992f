// The methods for public exponents, each a function from a big-endian exponent to a plan. Section numbers are those of
// Güner, "On the efficient implementation of RSA" (2015).
#pragma once

#include "gpucrypt/bytes.hpp"
#include "plan/plan.hpp"

namespace gpucrypt {

inline constexpr unsigned kMaxRadix = 3125;
inline constexpr unsigned kMaxWindowBits = 16;

/// Multiplies by the base again and again (2.2.1). Throws at once if that takes too many steps.
Draft draft_naive(ByteView exponent);

/// Square and multiply from the lowest bit up (2.2.2): the conventional method of Wong et al. (2017).
Draft draft_binary_rtl(ByteView exponent);

/// The same over the non-adjacent form: positive digits collect in C, negative ones in D, and the power is C / D.
/// As in Wong et al., it inverts even when D is 1.
Draft draft_cmm_sdr(ByteView exponent);

/// Digits in `radix` from the highest, with a table of all powers below the radix (2.2.3).
Draft draft_m_ary(ByteView exponent, unsigned radix);
/// With a table of the odd powers (2.2.4).
Draft draft_modified_m_ary(ByteView exponent, unsigned radix);
/// With a table of the digits that occur (2.2.5).
Draft draft_reduced_m_ary(ByteView exponent, unsigned radix);

/// Non-zero windows of `length` bits, cut from the lowest bit up, with a table of those that occur (2.2.6.1).
Draft draft_clnw(ByteView exponent, unsigned length);
/// Non-zero windows of up to `length` bits, with a 1 at each end and no `zeros` zeros in a row, cut from the highest
/// bit down or from the lowest up (2.2.6.2). The table is that of CLNW.
Draft draft_vlnw_ltr(ByteView exponent, unsigned length, unsigned zeros);
Draft draft_vlnw_rtl(ByteView exponent, unsigned length, unsigned zeros);

/// A shortest addition chain for an exponent below kShortestChainLimit, and a short one for any other (2.2.7).
Draft draft_addition_chain(ByteView exponent);
/// Below this, some shortest chain always adds to its last element (Knuth, TAOCP volume 2, 4.6.3).
inline constexpr unsigned kShortestChainLimit = 12509;

/// For the library's own use, ready to run.
inline Plan plan_binary_rtl(ByteView exponent) { return assign_slots(draft_binary_rtl(exponent)); }
inline Plan plan_cmm_sdr(ByteView exponent) { return assign_slots(draft_cmm_sdr(exponent)); }

}  // namespace gpucrypt
