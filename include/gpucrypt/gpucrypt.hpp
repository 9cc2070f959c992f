// libgpucrypt: public-key arithmetic in batches. This header brings in the whole API but <gpucrypt/gmp.hpp>.
#pragma once

#include "gpucrypt/batch.hpp"
#include "gpucrypt/bytes.hpp"
#include "gpucrypt/engine.hpp"
#include "gpucrypt/error.hpp"
#include "gpucrypt/modexp.hpp"
#include "gpucrypt/results.hpp"
#include "gpucrypt/rsa.hpp"
