// Calling libcrypto's readers and writers of DER and PEM.
#pragma once

#include <openssl/bio.h>
#include <openssl/objects.h>

#include <array>
#include <iterator>
#include <string>

#include "base/libcrypto.hpp"
#include "gpucrypt/bytes.hpp"

namespace gpucrypt {

/// Null if the bytes do not begin with that structure.
template <auto kFree, class T>
Owned<T, kFree> try_parse(T* (*d2i)(T**, const unsigned char**, long), ByteView der) {
  const ErrorQueueGuard guard;
  const unsigned char* next = der.data();
  return Owned<T, kFree>(der.empty() ? nullptr : d2i(nullptr, &next, std::ssize(der)));
}

/// An object identifier's name, or its dotted numbers if those are asked for or libcrypto knows no name.
inline std::string identifier_text(const ASN1_OBJECT* identifier, bool as_numbers) {
  std::array<char, 128> text{};
  OBJ_obj2txt(text.data(), text.size(), identifier, as_numbers ? 1 : 0);
  return text.data();
}

using MemoryFile = Owned<BIO, BIO_free>;

template <class Text>
Text contents_of(const MemoryFile& memory) {
  char* first = nullptr;
  const long length = BIO_get_mem_data(memory.get(), &first);
  return Text(first, first + length);
}

}  // namespace gpucrypt
