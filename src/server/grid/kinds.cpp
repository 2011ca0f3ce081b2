#include "server/grid/kinds.hpp"

#include <map>

namespace meshsmith::grid {

std::string_view media_type_of(std::string_view kind) {
    static const std::map<std::string_view, std::string_view> types{
        {"glb", "model/gltf-binary"},       {"gltf", "model/gltf-binary"},
        {"collision", "model/gltf-binary"}, {"gltf-material", "model/gltf+json"},
        {"png-texture", "image/png"},       {"sl-mesh", "application/vnd.ll.mesh"},
        {"j2c-texture", "image/x-j2c"},     {"sl-material", "application/llsd+xml"},
        {"json", "application/json"}};
    return types.contains(kind) ? types.at(kind) : "application/octet-stream";
}

bool is_for_viewers(std::string_view kind) {
    return kind == "sl-mesh" || kind == "sl-material" || kind == "j2c-texture";
}

std::string_view modern_kind_of(std::string_view type) {
    return type == "j2c-texture" ? "png-texture" : type == "sl-material" ? "gltf-material" : "gltf";
}

}  // namespace meshsmith::grid
