// All of Tiller, except the headers that name NVIDIA's types (tiller/driver.hpp, tiller/cudart.hpp and their kind) and
// the opt-in ones (tiller/convert.hpp, tiller/testing.hpp, tiller/gtest.hpp).
#pragma once

#include "tiller/allocator.hpp"
#include "tiller/compile.hpp"
#include "tiller/device.hpp"
#include "tiller/diagnostic.hpp"
#include "tiller/dlpack.hpp"
#include "tiller/explain.hpp"
#include "tiller/graph_builder.hpp"
#include "tiller/module.hpp"
#include "tiller/result.hpp"
#include "tiller/runtime.hpp"
#include "tiller/stream.hpp"
#include "tiller/version.hpp"
