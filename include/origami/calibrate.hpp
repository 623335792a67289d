// Fits a profile to measured kernels of any operation. Unlike the model, it runs only at run time, and uses threads.
#pragma once

#include "origami/calibrate/calibration.hpp"
