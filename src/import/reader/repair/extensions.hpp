#pragma once

#include "import/reader/repair/asset.hpp"
#include "meshsmith/policy.hpp"

namespace meshsmith::import::repairs {

using ExtensionNames = std::set<std::string, std::less<>>;

/// The extensions that some object has, whether or not they are declared.
[[nodiscard]] ExtensionNames extensions_in_use(Asset& asset);

/// Whether unreferenced data may be pruned: it may belong to an extension that is removed, and to none that stays.
[[nodiscard]] bool removal_leaves_orphans(const ExtensionNames& in_use, const Policy& policy);

/// Removes the extensions that the policy does not allow, and those that earlier steps have decoded.
void remove_extensions(Asset& asset, const Policy& policy);

/// Brings `extensionsUsed` and `extensionsRequired` into line with what has been removed, or was never declared.
void declare_extensions(Asset& asset, const ExtensionNames& once_in_use);

}  // namespace meshsmith::import::repairs
