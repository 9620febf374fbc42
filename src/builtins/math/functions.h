// Every function that is written once for all precisions. real.h says what must be defined first.
#pragma once

#include "common.h"
#include "error_function.h"
#include "exact.h"
#include "exponential.h"
#include "geometric.h"
#include "hyperbolic.h"
#include "inverse_trigonometric.h"
#include "logarithm.h"
#include "power.h"
#include "remainder.h"
#include "root.h"
#include "trigonometric.h"
