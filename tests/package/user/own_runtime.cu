// A program that has kernels and a CUDA runtime of its own. The library's runtime must find a GPU exactly if it does.
#include <gpucrypt/gpucrypt.hpp>
#include <iostream>

__global__ void do_nothing() {}

bool computes(gpucrypt::Backend backend) try {
  const gpucrypt::Engine engine({.backend = backend});
  const gpucrypt::Bytes base{4}, exponent{13}, modulus{0x01, 0xF1};
  const auto powers = gpucrypt::modexp::power(engine, base, exponent, modulus);
  return powers.at(0)[0] * 256 + powers.at(0)[1] == 445;
} catch (const gpucrypt::Error& error) {
  std::cerr << error.what() << '\n';
  return false;
}

int main() {
  do_nothing<<<1, 1>>>();
  const bool has_gpu = cudaGetLastError() == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
  if (computes(gpucrypt::Backend::cuda) != has_gpu || !computes(gpucrypt::Backend::cpu)) return 1;
  std::cout << (has_gpu ? "with" : "without") << " a GPU\n";
}
