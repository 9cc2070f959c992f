#!/usr/bin/env bash
# The OpenSSL provider: its one export, constant time, real servers (which ctest skips where one is missing), and other
# versions of OpenSSL.
set -euo pipefail
# shellcheck source=scripts/common.sh
source scripts/common.sh

# Debian starts a server on installing it, unless this file forbids that.
policy=/usr/sbin/policy-rc.d
if [[ ! -x /usr/sbin/haproxy || ! -x /usr/sbin/nginx ]] && [[ ! -e $policy ]]; then
  as_root=(env)
  ((EUID == 0)) || as_root=(sudo)
  trap '"${as_root[@]}" rm -f "$policy"' EXIT
  printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install -m 755 /dev/stdin "$policy"
fi
install_packages curl haproxy nginx-light openssl

export GPUCRYPT_MODULES=$BUILD/lib/ossl-modules GPUCRYPT_TEST_NEEDS_PROGRAMS=1
diff <(echo OSSL_provider_init) <(nm --dynamic --defined-only --format=just-symbols "$GPUCRYPT_MODULES/gpucrypt.so")
# It may be loaded into a set-user-ID program, so it must read its variables with secure_getenv alone.
diff <(echo secure_getenv) <(nm --dynamic --undefined-only "$GPUCRYPT_MODULES/gpucrypt.so" | grep -Eow '(secure_)?getenv')
valgrind --quiet --error-exitcode=1 "$BUILD/bin/premaster_check"
python3 -B tests/provider/servers_test.py

echo "The newest OpenSSL"
# It reads Ninja's records, which another stage's build may be writing.
newest=$(GPUCRYPT_BUILD_DIR=$BUILD flock "$BUILD/lock" scripts/provider-for-newest-openssl)
"$newest/bin/openssl" version
"$newest/bin/provider_tests" --gtest_brief=1
# HAProxy and nginx use the system's OpenSSL.
for tests in commands_test.py 'servers_test.py Servers.test_s_server'; do
  # shellcheck disable=SC2086
  OPENSSL=$newest/bin/openssl GPUCRYPT_MODULES=$newest/lib/ossl-modules python3 -B tests/provider/$tests
done

echo "Inside another libcrypto"
install_python_tools static-openssl cryptography==45.0.7  # it has OpenSSL 3.5 linked in
OTHER_OPENSSL=$newest/bin/openssl "$tools_dir/static-openssl/bin/python" -B tests/provider/other_openssl_test.py
