// A column of an operation, as a kernel sees it. Plain C++17.
#pragma once

namespace gpucrypt::cuda {

/// One string for each item, or with a stride of 0 one for all. Strings start at multiples of kRecordAlignment, and a
/// kernel may touch the padding up to the next.
template <class Byte>
struct Records {
  Byte* first = nullptr;
  int stride = 0;
};
inline constexpr int kRecordAlignment = 16;

}  // namespace gpucrypt::cuda
