// What most sources include, parsed once for a sanitized build. The ordinary build does without it, and so
// finds a missing #include.

// Sources that do not use SystemC get it too, and must not need its library for that.
#define SC_DISABLE_API_VERSION_CHECK
#define SC_INCLUDE_DYNAMIC_PROCESSES

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <systemc>
#include <unordered_map>
#include <variant>
#include <vector>
