#include "mesh/gate/policy.hpp"

#include <algorithm>
#include <array>

#include "base/findings.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"
#include "mesh/gate/options.hpp"
#include "mesh/rig/fit.hpp"
#include "meshsmith/scale.hpp"

namespace meshsmith {
namespace {

template <typename Owner>
struct Limit {
    std::string_view key;
    std::uint64_t Owner::* member;
    /// What the formats, 32-bit indices and the call stack allow, whatever an operator asks for.
    std::uint64_t ceiling = std::uint64_t{1} << 30;
    std::uint64_t floor = 0;
};

constexpr std::array limits{Limit{"fileBytes", &Policy::max_file_bytes, 0xffffffff},
                            Limit{"jsonBytes", &Policy::max_json_bytes},
                            Limit{"jsonDepth", &Policy::max_json_depth, 512},
                            Limit{"listLength", &Policy::max_list_length, 1 << 22},
                            Limit{"nodes", &Policy::max_nodes, 1 << 22},
                            Limit{"nodeDepth", &Policy::max_node_depth, 1024},
                            Limit{"primitives", &Policy::max_primitives},
                            Limit{"triangles", &Policy::max_triangles},
                            Limit{"mediumTriangles", &Policy::max_medium_triangles},
                            Limit{"lowTriangles", &Policy::max_low_triangles},
                            Limit{"lowestTriangles", &Policy::max_lowest_triangles},
                            Limit{"materials", &Policy::max_materials},
                            Limit{"images", &Policy::max_images},
                            Limit{"imageSide", &Policy::max_image_side},
                            Limit{"parts", &Policy::max_parts},
                            Limit{"influences", &Policy::max_influences},
                            Limit{"jointsPerMesh", &Policy::max_joints_per_mesh},
                            Limit{"blockBytes", &Policy::max_block_bytes}};
constexpr std::array collision_limits{Limit{"collisionTriangles", &CollisionLimits::triangles, 1 << 24, 12},
                                      Limit{"hulls", &CollisionLimits::hulls, 256, 1},
                                      Limit{"hullVertices", &CollisionLimits::hull_vertices, 256, 8},
                                      Limit{"compoundChildren", &CollisionLimits::compound_children, 1 << 16, 1},
                                      Limit{"collisionBytes", &CollisionLimits::bytes, std::uint64_t{1} << 40},
                                      Limit{"collisionMilliseconds", &CollisionLimits::milliseconds}};
constexpr std::string_view bounds_error_key = "boundsError";

void refuse(Verdict& verdict, std::string pointer, std::string message) {
    report(verdict.refusals, {.code = Code::invalid_policy,
                              .message = std::move(message),
                              .where = std::move(pointer),
                              .remedy = "Start from the output of `meshsmith policy`."});
}

/// Reads one limit into `owner`. Returns false if the key is not one of `known`.
template <typename Limits, typename Owner>
bool read_count(const Limits& known, std::string_view key, JsonView value, Owner& owner, Verdict& verdict) {
    const auto* limit = std::ranges::find(known, key, &Limit<Owner>::key);
    if (limit == known.end()) return false;
    if (const auto number = value.whole_number(); number && *number >= limit->floor && *number <= limit->ceiling) {
        owner.*limit->member = *number;
    } else {
        refuse(verdict, concat("/limits/", key),
               concat("This must be a whole number from ", limit->floor, " to ", grouped(limit->ceiling), "."));
    }
    return true;
}

void read_limit(std::string_view key, JsonView value, Policy& policy, Verdict& verdict) {
    const std::string pointer = concat("/limits/", key.substr(0, 120));
    if (key == bounds_error_key) {
        policy.max_bounds_error = value.number().value_or(-1);
        if (policy.max_bounds_error < 0 || policy.max_bounds_error > 1)
            refuse(verdict, pointer, "This must be a number from 0 to 1.");
    } else if (!read_count(limits, key, value, policy, verdict) &&
               !read_count(collision_limits, key, value, policy.collision, verdict)) {
        refuse(verdict, pointer, "There is no such limit in this release.");
    }
}

void read_names(JsonView list, std::string_view pointer, std::vector<std::string>& names, Verdict& verdict) {
    if (!list.exists()) return;
    names.clear();
    for (const JsonView& item : list.items()) names.emplace_back(item.text().value_or(""));
    if (!list.is_array() || std::ranges::contains(names, ""))
        refuse(verdict, std::string(pointer), "This must be a list of names.");
}

Json naming_json(const NamingRules& naming) {
    return Json::object({{"appliesTo", "a node's name, or its mesh's where it has none"},
                         {"affixesIgnoreCase", true},
                         {"afterSuffix", R"((\.\d+)?)"},
                         {"lodSuffixes", naming.lod_suffixes},
                         {"lodOrder",
                          "of names equal but for a suffix, the bare one included, the most triangles is the high "
                          "level; a tie goes to the later suffix"},
                         {"proxyPrefixes", naming.proxy_prefixes},
                         {"proxySuffixes", naming.proxy_suffixes},
                         {"drawnProxySuffixes", naming.drawn_proxy_suffixes},
                         {"convexSuffixes", naming.convex_suffixes}});
}

Json rig_json() {
    using enum rig::Kind;
    // The table's figures have at most six decimals; sums of them pick up noise.
    const auto exact = [](const DVec3& figures) { return Json(glm::round(figures * 1e6) / 1e6 + 0.0); };
    Json joints;
    for (const rig::BentoJoint& joint : rig::bento()) {
        const auto kind = enum_name(joint.kind, {{bone, "bone"}, {volume, "volume"}, {attachment, "attachment"}});
        Json entry =
            Json::object({{"name", joint.name},
                          {"kind", kind},
                          {"parent", joint.parent == no_index ? Json() : Json(rig::bento()[joint.parent].name)},
                          {"position", exact(joint.position)},
                          {"aliases", joint.aliases}});
        if (joint.degrees != DVec3(0)) entry["degrees"] = exact(joint.degrees);
        if (joint.scale != DVec3(1)) entry["scale"] = exact(joint.scale);
        joints.push_back(std::move(entry));
    }
    const Json modes = option_schemas()["rig"]["enum"];
    return Json::object({{"modes", modes}, {"jointTolerance", rig::joint_tolerance}, {"skeleton", joints}});
}

}  // namespace

Json json_of(const Policy& policy) {
    Json figures;
    for (const auto& limit : limits) figures[limit.key] = policy.*limit.member;
    for (const auto& limit : collision_limits) figures[limit.key] = policy.collision.*limit.member;
    figures[bounds_error_key] = policy.max_bounds_error;
    const Json scale = Json::object({{"axisMap", "glTF (x, y, z) is region (z, x, y)"},
                                     {"minReferenceExtent", min_reference_extent},
                                     {"minPrimScale", min_prim_scale},
                                     {"maxPrimScale", max_prim_scale}});
    return Json::object({{"limits", figures},
                         {"extensions", policy.extensions},
                         {"imageTypes", policy.image_types},
                         {"naming", naming_json(policy.naming)},
                         {"accepts", Json::object({{"draco", false}, {"externalUris", false}, {"skins", true}})},
                         {"scale", scale},
                         {"defaultOptions", json_of(Options{})},
                         {"options", option_schemas()},
                         {"rig", rig_json()}});
}

std::string to_json(const Policy& policy) {
    return json_of(policy).pretty();
}

Result<Policy> parse_policy(std::string_view json) {
    const auto document = parse_json(json);
    if (document) return read_policy(document->root);
    Verdict verdict;
    refuse(verdict, "", concat("The policy is not JSON. ", document.error().reason));
    return std::unexpected(std::move(verdict));
}

Result<Policy> read_policy(JsonView json) {
    Verdict verdict;
    const JsonView root = json["mesh"].exists() ? json["mesh"] : json;
    const bool has_settings = root["limits"].exists() || root["extensions"].exists() || root["imageTypes"].exists() ||
                              root["naming"].exists();
    if (!has_settings)
        refuse(verdict, "", R"(The policy has none of "limits", "extensions", "imageTypes" and "naming".)");
    for (const std::string_view key : {"limits", "naming"})
        if (root[key].exists() && !root[key].is_object())
            refuse(verdict, concat("/", key), "This must be a JSON object.");

    Policy policy;
    for (const auto& [key, value] : root["limits"].members()) read_limit(key, value, policy, verdict);
    read_names(root["extensions"], "/extensions", policy.extensions, verdict);
    read_names(root["imageTypes"], "/imageTypes", policy.image_types, verdict);
    read_names(root["naming"]["lodSuffixes"], "/naming/lodSuffixes", policy.naming.lod_suffixes, verdict);
    read_names(root["naming"]["proxyPrefixes"], "/naming/proxyPrefixes", policy.naming.proxy_prefixes, verdict);
    read_names(root["naming"]["proxySuffixes"], "/naming/proxySuffixes", policy.naming.proxy_suffixes, verdict);
    read_names(root["naming"]["drawnProxySuffixes"], "/naming/drawnProxySuffixes", policy.naming.drawn_proxy_suffixes,
               verdict);
    read_names(root["naming"]["convexSuffixes"], "/naming/convexSuffixes", policy.naming.convex_suffixes, verdict);
    if (!verdict.accepted()) return std::unexpected(std::move(verdict));
    return policy;
}

}  // namespace meshsmith
