// ML-KEM's CPU kernels, as the rest of the library sees them. They leave secrets on the stack and in scratch memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/common/keccak.hpp"
#include "kernels/common/mlkem/sets.hpp"

namespace gpucrypt::mlkem {

/// Whatever ML-KEM hashes is kSeedBytes and then a tail.
struct HashJob {
  const std::uint8_t* head;
  const std::uint8_t* tail;
  std::uint8_t* digest;
};

/// What the jobs of a call have in common.
struct HashShape {
  keccak::Sponge sponge;
  int tail_bytes;
  /// A multiple of 8.
  int digest_bytes;
};

/// One item of the inner encryption scheme, K-PKE, with its hashing done.
struct PkeItem {
  /// By rows, with two bytes for each coefficient.
  const std::uint8_t* matrix;
  /// PRF's outputs for the nonces 0, 1 and so on, end to end.
  const std::uint8_t* noise;
  /// t or s.
  const std::uint8_t* key;
  const std::uint8_t* input;
  std::uint8_t* output;
  std::uint8_t* s;
};

/// Each function takes 1 to `lanes` items, and scratch memory that is aligned to 64 bytes.
struct Pke {
  using Function = void (*)(const Set& set, const PkeItem* items, int count, void* scratch);

  int lanes;
  std::size_t scratch_bytes;
  /// From the matrix and noise, t as the output and s.
  Function make_keys;
  /// From the matrix, noise, t and a message, a ciphertext.
  Function encrypt;
  /// From s and a ciphertext, a message.
  Function decrypt;
};

/// One instruction set's.
struct Kernels {
  const char* name;
  /// Any number of jobs.
  void (*hash)(const HashShape& shape, const HashJob* jobs, int count);
  /// SampleNTT, the only kernel that branches on its data. Tails have two bytes, and digests are entries of a matrix.
  void (*sample_entries)(const HashJob* jobs, int count);
  /// An item in each lane.
  Pke side_by_side;
  /// One item, spread over the lanes.
  Pke alone;
};

extern const Kernels kPortableKernels;
#ifdef __x86_64__
extern const Kernels kAvx2Kernels;
extern const Kernels kAvx512Kernels;
#endif

}  // namespace gpucrypt::mlkem
