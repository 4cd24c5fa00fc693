// The headers that most of the harness's files include, parsed once.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

// Their large variants are slow to instantiate.
#include "schema/diagnosis.h"
#include "schema/record.h"
