#pragma once

#include <string>
#include <vector>

namespace meshsmith {

/// How names mark levels of detail and collision proxies. They apply to a node's name, or to its
/// mesh's where it has none. They match in any letter case, and Blender's ".001" may follow a suffix.
struct NamingRules {
    /// Nodes whose names differ only by one of these are levels of one object, as is the bare name.
    /// The numbers run both ways in the wild, so the one with the most triangles is the high level.
    std::vector<std::string> lod_suffixes{"_LOD0", "_LOD1", "_LOD2", "_LOD3"};

    /// These mark collision proxies, which are never drawn. With a prefix, each connected piece is a hull.
    std::vector<std::string> proxy_prefixes{"UCX_", "UBX_", "USP_", "UCP_"};
    std::vector<std::string> proxy_suffixes{"_PHYS", "-colonly", "-convcolonly"};

    /// Nodes with these suffixes are drawn, and are also their own collision proxies.
    std::vector<std::string> drawn_proxy_suffixes{"-col", "-convcol"};

    /// These suffixes, from either list above, make the node one hull. The others make it a triangle mesh.
    std::vector<std::string> convex_suffixes{"-convcol", "-convcolonly"};

    bool operator==(const NamingRules&) const = default;
};

}  // namespace meshsmith
