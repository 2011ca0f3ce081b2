#pragma once

#include "base/json.hpp"

namespace meshsmith::os {

/// A higher number is more severe.
enum class Level { debug = 0, info = 1, warning = 2, error = 3 };

/// Writes one line of JSON to standard error: `time`, `level`, `event` and the fields. It does not block.
/// The event and the fields' names must be plain words.
/// Never give it a ticket, a credential or a capability's URL.
void log(Level level, std::string_view event, const Json::object_t& fields = {});

/// Until this is called, only errors are logged.
void set_log_level(Level least);

/// Waits until all that was logged is written.
void flush_log();

}  // namespace meshsmith::os
