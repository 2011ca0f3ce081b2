#pragma once

#include "server/storage/database.hpp"

namespace meshsmith::grid {

/// The migration to version 5. Each asset that was stored before a model could have parts gets the options with which
/// a regeneration keeps its prims, its faces and its collision.
void record_linkset_options(storage::Sql& sql);

}  // namespace meshsmith::grid
