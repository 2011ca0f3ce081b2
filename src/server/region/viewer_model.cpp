#include "server/region/viewer_model.hpp"

#include <algorithm>
#include <map>

#include <glm/gtc/quaternion.hpp>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "mesh/formats/slmesh/asset.hpp"
#include "server/region/upload_query.hpp"

namespace meshsmith::region {
namespace {

using llsd::Value;
using protocol::max_linkset_prims;

constexpr std::size_t max_texture_entries = max_linkset_prims * slmesh::max_faces;

/// Reads one of `instance_list`, and remembers the first member that is wrong.
struct InstanceReader {
    std::size_t mesh_count;
    const std::vector<std::string>& textures;
    std::string fault;

    void fail(std::string_view key) {
        if (fault.empty()) fault = key;
    }

    double number(const Value& value, std::string_view key) {
        constexpr double beyond_any_use = 1e9;
        const bool is_number =
            std::holds_alternative<double>(value.data) || std::holds_alternative<std::int32_t>(value.data);
        if (is_number && std::abs(value.number()) < beyond_any_use) return value.number();
        fail(key);
        return 0;
    }

    float number_or(const Value& owner, std::string_view key, float absent) {
        return owner.has(key) ? static_cast<float>(number(owner[key], key)) : absent;
    }

    std::optional<std::size_t> index(const Value& owner, std::string_view key, std::size_t count) {
        const double found = number(owner[key], key);
        if (found >= 0 && found < static_cast<double>(count) && found == std::floor(found))
            return static_cast<std::size_t>(found);
        fail(key);
        return std::nullopt;
    }

    glm::dvec4 vector(const Value& owner, std::string_view key, int length) {
        const std::span<const Value> items = owner[key].items();
        glm::dvec4 found(0);
        if (std::ssize(items) != length) fail(key);
        for (int k = 0; k < length && k < std::ssize(items); ++k) found[k] = number(items[k], key);
        return found;
    }

    FaceLook face(const Value& given) {
        LegacyLook look{.repeats = {number_or(given, "scales", 1), number_or(given, "scalet", 1)},
                        .offset = {number_or(given, "offsets", 0), number_or(given, "offsett", 0)},
                        .rotation = number_or(given, "imagerot", 0),
                        .fullbright = given["fullbright"].number() != 0};
        if (given.has("diffuse_color")) look.tint = vector(given, "diffuse_color", 4);
        if (given.has("image"))
            if (const auto image = index(given, "image", textures.size())) look.texture = textures[*image];
        return {.fallback = std::move(look)};
    }

    protocol::ObjectPrim prim(const Value& given) {
        const glm::dvec4 turn = vector(given, "rotation", 4);
        if (std::abs(glm::length(turn) - 1) > 0.01) fail("rotation");
        protocol::ObjectPrim found{
            .prim = {.mesh = protocol::file_reference(index(given, "mesh", mesh_count).value_or(0)),
                     .pose = {.position = vector(given, "position", 3),
                              .rotation = glm::normalize(glm::dquat(turn.w, turn.x, turn.y, turn.z)),
                              .scale = vector(given, "scale", 3)}},
            .name = std::string(given["mesh_name"].text())};
        if (label_fault("name", found.name)) fail("mesh_name");
        if (given.has("physics_shape_type"))
            found.shape_type = shape_types[index(given, "physics_shape_type", shape_types.size()).value_or(0)];
        const std::span<const Value> faces = given["face_list"].items();
        if (faces.size() > slmesh::max_faces) {
            fail("face_list");
        } else {
            for (const Value& entry : faces) found.prim.faces.push_back(face(entry));
        }
        return found;
    }
};

/// Adds each distinct texture to the files, and gives what a face should name for each entry.
std::vector<std::string> add_textures(ViewerModel& model, std::span<const Value> entries) {
    // An entry is empty in the fee step, and where the viewer could not load an image.
    std::map<std::string_view, std::string> by_content{{"", std::string(white_texture_id)}};
    std::vector<std::string> textures;
    for (const Value& entry : entries) {
        const auto [known, is_new] =
            by_content.try_emplace(text_of(entry.binary()), protocol::file_reference(model.files.size()));
        if (is_new) {
            model.files.push_back(entry.binary());
            model.texture_entries.push_back(textures.size());
        }
        textures.push_back(known->second);
    }
    return textures;
}

/// The viewer's poses are in the region, about wherever the avatar stood.
void move_into_root_frame(protocol::Object& object) {
    std::vector<protocol::ObjectPrim>& prims = object.prims;
    const Pose root = prims.front().prim.pose;
    const glm::dquat back = glm::conjugate(root.rotation);
    for (protocol::ObjectPrim& each : prims) {
        Pose& pose = each.prim.pose;
        pose.position = back * (pose.position - root.position);
        pose.rotation = back * pose.rotation;
    }
    prims.front().prim.pose = {.scale = root.scale};
    object.rotation = root.rotation;
}

}  // namespace

std::expected<ViewerModel, std::string> read_viewer_model(const Value& resources) {
    const std::span<const Value> instances = resources["instance_list"].items();
    const std::span<const Value> meshes = resources["mesh_list"].items();
    const std::span<const Value> images = resources["texture_list"].items();
    if (instances.empty() || meshes.empty())
        return std::unexpected("The model has no meshes, or places none. Check its preview, and upload it again.");
    if (std::max(instances.size(), meshes.size()) > max_linkset_prims)
        return std::unexpected(concat("The model has ", counted(std::max(instances.size(), meshes.size()), "part"),
                                      "; the limit is ", max_linkset_prims, ". Join some, or upload it in pieces."));
    if (images.size() > max_texture_entries)
        return std::unexpected(concat("The model lists ", counted(images.size(), "texture"), "; the limit is ",
                                      grouped(max_texture_entries), ". Upload it in pieces."));
    const auto is_binary = [](const Value& entry) { return std::holds_alternative<Bytes>(entry.data); };
    if (!std::ranges::all_of(meshes, is_binary) || !std::ranges::all_of(images, is_binary))
        return std::unexpected("Every entry of mesh_list and texture_list must be binary.");

    ViewerModel model{.mesh_count = meshes.size()};
    for (const Value& mesh : meshes) model.files.push_back(mesh.binary());
    const std::vector<std::string> textures = add_textures(model, images);
    for (const Value& instance : instances) {
        InstanceReader reader{.mesh_count = meshes.size(), .textures = textures};
        model.object.prims.push_back(reader.prim(instance));
        if (!reader.fault.empty())
            return std::unexpected(concat("Prim ", model.object.prims.size(), ", ",
                                          in_quotes(model.object.prims.back().name), ", has a missing or wrong ",
                                          reader.fault, ". Correct the model, and upload it again."));
    }
    move_into_root_frame(model.object);

    // The grid will make this very check, so a fee is never quoted for what it would refuse.
    return protocol::validate(model.object).transform([&] { return std::move(model); });
}

std::string name_of_file(const ViewerModel& model, std::size_t file) {
    if (file >= model.mesh_count) return concat("Texture ", model.texture_entries.at(file - model.mesh_count) + 1);
    for (const protocol::ObjectPrim& each : model.object.prims)
        if (each.prim.mesh == protocol::file_reference(file) && !each.name.empty())
            return concat("Mesh ", file + 1, " (", in_quotes(each.name), ")");
    return concat("Mesh ", file + 1);
}

}  // namespace meshsmith::region
