// What most files include. The linter parses it once for the sources and once for the tests.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <expected>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec4.hpp>
#include <nlohmann/json.hpp>

#ifdef MESHSMITH_FOR_TESTS
#include <gmock/gmock.h>
#endif
