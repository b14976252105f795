// loomfft's C++ interface: owners and exceptions over loomfft.h, which documents the meaning of each argument.
//
// What lies in which file of the folder loomfft may change between releases, and so may all in loom::detail.
#pragma once

#include "loomfft/device.hpp"
#include "loomfft/error.hpp"
#include "loomfft/launch.hpp"
#include "loomfft/plan.hpp"
#include "loomfft/problem.hpp"
