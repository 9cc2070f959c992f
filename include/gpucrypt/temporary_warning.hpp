// Not for programs to include: the warning that a view is taken of a temporary.
//
// It cannot tell a variable, which dangles, from an argument, which does not. So it stays a warning under -Werror, and
// GPUCRYPT_NO_TEMPORARY_WARNING turns it off.
#pragma once
#pragma GCC system_header

namespace gpucrypt::detail {

#if defined(GPUCRYPT_NO_TEMPORARY_WARNING) || defined(__CUDACC__)
template <class Owner>
void warn_of_temporary() noexcept {}
#else
template <class Owner>
[[deprecated("a ByteView of this temporary may dangle; name the temporary, or take a ByteArgument")]] void
view_of_temporary() noexcept {}

// Installed headers are system headers, whose warnings compilers hide. A line marker ends that for the rest of the
// file, and the pragma above keeps -Wpedantic from objecting to the marker.
// clang-format off
# 22 __FILE__
// clang-format on
#pragma GCC diagnostic push
#pragma GCC diagnostic warning "-Wdeprecated-declarations"
template <class Owner>
void warn_of_temporary() noexcept {
  view_of_temporary<Owner>();
}
#pragma GCC diagnostic pop
#endif

}  // namespace gpucrypt::detail
