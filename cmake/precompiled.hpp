// What most files include. It is parsed once each for the modules, the tests and the linter.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <expected>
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

#ifdef MESHSMITH_FOR_TESTS
#include <filesystem>

#include <gmock/gmock.h>
#endif
