#!/usr/bin/env bash
# The tests under ThreadSanitizer. Every folder is instrumented, with the CUDA back end, the provider and the tool.
set -euo pipefail
cmake --preset sanitize-threads -DGPUCRYPT_CUDA=ON
cmake --build --preset sanitize-threads -j "$(nproc)" --target test_programs

# Instrumented arithmetic is up to a hundred times slower. So most tests run on the portable path alone, whose loops are
# GMP's, and long sweeps of arithmetic or of the tool's input are left out. A new suite runs unless it is named here.
unset GPUCRYPT_VECTORS
left_out=$(python3 -c 'import json
print(json.load(open("CMakePresets.json"))["testPresets"][-1]["filter"]["exclude"]["name"])')
left_out+='|^(Ntru|MlKem(\.M|Ke|Wide)|Kem\.|KemInput|Convolution|Study|ClassicNtru|Kernel|Team|OneThread|Karatsuba|Planners|LoneCall)'
left_out+='|^(RecordProducts|ResidueBlocks|SelfTest|FailedInput|RsaCommands|Tool\.(limits|tables|signatures|manual))'
left_out+='|TooLong|AgreesWithOpenssl'
ctest=(ctest --preset sanitize-threads -j "$(nproc)")
GPUCRYPT_CPU=portable "${ctest[@]}" -LE cuda -E "$left_out|/(reference|avx2|avx512|ifma)$"
"${ctest[@]}" -LE cuda -E "$left_out" -R 'Thread|^SharedEngine|^AnyOperation.*/avx2'
GPUCRYPT_TEST_NEEDS_CUDA=1 tests/emulator/ptxrun "${ctest[@]}" -R '^Cuda(Queue|Pipeline)\.'
