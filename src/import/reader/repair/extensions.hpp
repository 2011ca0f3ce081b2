#pragma once

#include "import/reader/repair/asset.hpp"
#include "meshsmith/policy.hpp"

namespace meshsmith::import::mend {

using ExtensionNames = std::set<std::string, std::less<>>;

/// Those that some object has, whether or not they are declared.
[[nodiscard]] ExtensionNames extensions_in_use(Asset& asset);

/// Whether what nothing else refers to may be the data of an extension that is going, and of none that stays.
[[nodiscard]] bool removal_leaves_orphans(const ExtensionNames& in_use, const Policy& policy);

/// Removes those that the policy does not allow, and those whose work earlier steps have done.
void remove_extensions(Asset& asset, const Policy& policy);

/// Brings `extensionsUsed` and `extensionsRequired` into line with what has been removed, or was never declared.
void declare_extensions(Asset& asset, const ExtensionNames& once_in_use);

}  // namespace meshsmith::import::mend
