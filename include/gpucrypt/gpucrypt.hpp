// libgpucrypt: public-key arithmetic in batches. This header brings in the whole API, but for <gpucrypt/gmp.hpp> and
// <gpucrypt/study.hpp>, which is not for real secrets.
#pragma once

#include "gpucrypt/batch.hpp"
#include "gpucrypt/blind_rsa.hpp"
#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/error.hpp"
#include "gpucrypt/mlkem.hpp"
#include "gpucrypt/modexp.hpp"
#include "gpucrypt/ntru.hpp"
#include "gpucrypt/paillier.hpp"
#include "gpucrypt/paillier_array.hpp"
#include "gpucrypt/plan.hpp"
#include "gpucrypt/primes.hpp"
#include "gpucrypt/queue.hpp"
#include "gpucrypt/residues.hpp"
#include "gpucrypt/results.hpp"
#include "gpucrypt/rsa.hpp"
#include "gpucrypt/rsa_keygen.hpp"
