#include "mesh/formats/slmesh/reader.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/llsd/binary.hpp"
#include "mesh/formats/llsd/document.hpp"
#include "mesh/formats/llsd/zlib.hpp"

namespace meshsmith::slmesh {
namespace {

constexpr double max_version = 999;

/// Binary data as an array. A partial element at the end is dropped, as it is in the viewer.
template <typename Packed>
std::vector<Packed> elements_of(const llsd::Value& value) {
    const ByteView bytes = value.binary();
    std::vector<Packed> elements(bytes.size() / sizeof(Packed));
    if (!elements.empty()) std::memcpy(elements.data(), bytes.data(), elements.size() * sizeof(Packed));
    return elements;
}

/// Reads the next vertex's influences, of which there may be none. A fourth needs no terminator.
Influences read_influences(ByteReader& stream) {
    std::array<Influence, viewer_influences> stored{};
    for (Influence& influence : stored) {
        const auto joint = stream.little<std::uint8_t>();
        if (joint == end_of_influences) break;
        const float weight = static_cast<float>(stream.little<std::uint16_t>()) / 65535;
        influence = {.joint = joint, .weight = std::clamp(weight, least_weight, 1 - least_weight)};
    }
    return heaviest(stored, viewer_influences).kept;
}

DMat4 matrix_of(const llsd::Value& list) {
    DMat4 matrix(0);
    for (int k = 0; k < 16 && k < std::ssize(list.items()); ++k) matrix[k / 4][k % 4] = list.items()[k].number();
    return matrix;
}

class AssetReader {
public:
    AssetReader(std::size_t max_block_bytes, Verdict& verdict) : max_block_bytes_(max_block_bytes), verdict_(verdict) {}

    Asset read(ByteView file) {
        Asset asset;
        if (!read_header(file)) return asset;
        const std::size_t refusals_before = verdict_.refusals.size();
        for (std::size_t level = 0; level < level_count; ++level) {
            if (const auto block = read_block(level_keys[level])) {
                asset.levels[level] = read_level(*block, true);
                asset.level_bytes[level] = static_cast<std::size_t>(header_[level_keys[level]]["size"].number());
            }
        }
        if (const auto block = read_block(header_.has("physics_mesh") ? "physics_mesh" : "physics_shape"))
            asset.physics_mesh = read_level(*block, false);
        if (const auto block = read_block("physics_convex")) read_convex(*block, asset);
        if (const auto block = read_block("skin")) read_skin(*block, asset.skin);
        if (verdict_.refusals.size() == refusals_before) check_levels(asset);
        return asset;
    }

private:
    bool refuse(std::string message, Figure found = {}, Figure limit = {}) {
        report(verdict_.refusals,
               {.code = Code::malformed_mesh,
                .message = std::move(message),
                .where = where_,
                .found = std::move(found),
                .limit = std::move(limit),
                .remedy = "The asset is damaged. Copy it again, or upload it again from its source model."});
        return false;
    }

    void warn(std::string message) {
        report(verdict_.warnings, {.code = Code::mesh_quirk, .message = std::move(message), .where = where_});
    }

    bool read_header(ByteView file) {
        auto parsed = llsd::parse_binary(file.first(std::min(file.size(), max_header_bytes)));
        if (!parsed)
            return refuse(concat("The header does not parse within the ", grouped(max_header_bytes),
                                 " bytes that a viewer fetches: ", parsed.error(), "."));
        header_ = std::move(parsed->value);
        body_ = file.subspan(parsed->size);
        if (text_of(file).starts_with('<'))
            warn("The header starts with the LLSD banner, which puts a viewer's block offsets out.");
        if (header_.has("404")) return refuse("The header marks the asset as missing.");
        const double version = header_["version"].number();
        return !(version > max_version) ||
               refuse(concat("Viewers treat version ", rounded(version), " as a missing asset."), version, max_version);
    }

    /// Inflates and parses a block. Gives nothing if it is absent or refused.
    std::optional<llsd::Value> read_block(std::string_view key) {
        where_ = concat("/", key);
        const double offset = header_[key]["offset"].number();
        const double size = header_[key]["size"].number();
        if (size < 1) return std::nullopt;
        const bool inside = offset >= 0 && offset + size <= static_cast<double>(body_.size());
        if (!inside) {
            refuse(concat("The block of ", rounded(size), " bytes at ", rounded(offset), " lies outside the asset's ",
                          grouped(body_.size()), "."));
            return std::nullopt;
        }
        const auto plain = llsd::inflate(
            body_.subspan(static_cast<std::size_t>(offset), static_cast<std::size_t>(size)), max_block_bytes_);
        if (!plain && plain.error() == llsd::InflateError::too_large) {
            report(verdict_.refusals,
                   {.code = Code::block_too_large,
                    .message = concat("The block inflates to more than ", counted(max_block_bytes_, "byte"), "."),
                    .where = where_,
                    .limit = figure(max_block_bytes_),
                    .remedy = "Upload the model with fewer triangles."});
            return std::nullopt;
        }
        auto parsed = plain ? llsd::parse_binary(*plain) : std::unexpected("it is not a whole zlib stream");
        if (parsed) return std::move(parsed->value);
        refuse(concat("The block cannot be read: ", parsed.error(), "."));
        return std::nullopt;
    }

    template <typename Vector>
    Vector read_vector(const llsd::Value& list, std::string_view name) {
        Vector vector(0);
        for (int k = 0; k < Vector::length() && k < std::ssize(list.items()); ++k) vector[k] = list.items()[k].number();
        if (is_finite(vector) && largest(glm::abs(vector)) < 1e30) return vector;
        refuse(concat(name, " holds a number that is not finite."));
        return Vector(0);
    }

    template <typename Vector>
    Domain<Vector> read_domain(const llsd::Value& range, std::string_view name) {
        return {.low = read_vector<Vector>(range["Min"], name), .high = read_vector<Vector>(range["Max"], name)};
    }

    template <typename Packed>
    bool read_attribute(const llsd::Value& face, std::string_view key, std::size_t vertices,
                        std::vector<Packed>& values) {
        if (face[key].binary().empty()) return true;
        values = elements_of<Packed>(face[key]);
        if (values.size() < vertices)
            return refuse(concat(key, " covers ", values.size(), " of ", vertices, " vertices."), figure(values.size()),
                          figure(vertices));
        values.resize(vertices);
        return true;
    }

    void read_weights(ByteView bytes, Face& face) {
        ByteReader stream(bytes);
        std::size_t unweighted = 0;
        while (face.influences.size() < face.positions.size() && !stream.failed()) {
            Influences& influences = face.influences.emplace_back(read_influences(stream));
            if (!influences.empty()) continue;
            influences.slots[0].weight = 1;
            ++unweighted;
        }
        if (stream.failed()) {
            face.influences.clear();
            refuse("Weights ends before the last vertex.");
            return;
        }
        if (!stream.take(1).empty()) warn("Weights goes on past the last vertex, and the rest is not read.");
        if (unweighted > 0)
            warn(concat("Weights gives no joint to ", grouped(unweighted), " of ", grouped(face.positions.size()),
                        " vertices, so they follow the skin's first."));
    }

    Face read_face(const llsd::Value& source, bool drawn) {
        if (source.has("NoGeometry")) return {};  // Its presence counts, even when it is false.
        Face face{.positions = elements_of<Packed3>(source["Position"]),
                  .triangles = elements_of<Packed3>(source["TriangleList"])};
        if (source["TriangleList"].binary().size() % sizeof(Packed3) != 0)
            warn("The triangle list ends in part of a triangle, which is dropped.");
        if (face.triangles.empty()) return {};

        const std::size_t vertices = face.positions.size();
        std::size_t highest = 0;
        for (const Packed3& triangle : face.triangles)
            highest = std::max<std::size_t>(highest, std::ranges::max(triangle));
        bool safe = highest < vertices ||
                    refuse(concat("A triangle uses vertex ", highest, ", but there are only ", vertices, "."),
                           figure(highest), figure(vertices));
        face.position_domain = read_domain<DVec3>(source["PositionDomain"], "PositionDomain");
        if (!source.has("PositionDomain")) warn("The face has no PositionDomain, so it collapses to a point.");
        if (!drawn) return safe ? face : Face{};

        safe &= read_attribute(source, "Normal", vertices, face.normals);
        safe &= read_attribute(source, "TexCoord0", vertices, face.uvs);
        if (!face.uvs.empty()) face.uv_domain = read_domain<glm::dvec2>(source["TexCoord0Domain"], "TexCoord0Domain");
        if (source.has("NormalizedScale"))
            face.normalized_scale = read_vector<DVec3>(source["NormalizedScale"], "NormalizedScale");
        if (source.has("Weights")) read_weights(source["Weights"].binary(), face);
        if (glm::any(glm::equal(face.normalized_scale, DVec3(0))))
            warn("NormalizedScale has a zero, which a viewer divides by.");
        if (face.normals.empty()) warn("The face has no normals. A viewer leaves it unlit; in glTF it is shaded flat.");
        if (vertices > max_face_vertices)
            warn(concat("The face has ", grouped(vertices), " vertices, and a viewer draws none with more than ",
                        grouped(max_face_vertices), "."));
        return safe ? face : Face{};
    }

    Level read_level(const llsd::Value& block, bool drawn) {
        constexpr std::size_t most_faces = 256;  // Far past anything real; it bounds the work.
        const std::size_t faces = block.items().size();
        if ((faces == 0 && drawn) || faces > most_faces) {
            refuse(concat("The block must list from 1 to ", most_faces, " faces."), figure(faces), figure(most_faces));
            return {};
        }
        if (drawn && faces > max_faces)
            warn(concat("The level has ", faces, " faces, and a prim has only ", max_faces, "."));
        Level level;
        const std::string block_place = where_;
        for (const llsd::Value& face : block.items()) {
            where_ = concat(block_place, "/", level.size());
            level.push_back(read_face(face, drawn));
        }
        return level;
    }

    /// Hulls are taken as they come: real uploads hold flat ones, and some of fewer than four points.
    void read_convex(const llsd::Value& block, Asset& asset) {
        constexpr std::size_t most = 256;
        const Domain<DVec3> domain = block.has("Min") ? read_domain<DVec3>(block, "The hulls' domain") : unit_box;
        const auto unpacked = [&](std::span<const Packed3> points) {
            Hull hull;
            for (const Packed3& point : points) hull.push_back(domain.unpack(point));
            return hull;
        };
        const auto bounding = elements_of<Packed3>(block["BoundingVerts"]);
        const ByteView sizes = block.has("Positions") ? block["HullList"].binary() : ByteView{};
        if (sizes.size() > most || bounding.size() > most * most) {
            refuse(concat("There are more hulls or points than an uploader writes: ", most, " hulls of ", most,
                          " points."));
            return;
        }
        asset.bounding_hull = unpacked(bounding);

        const auto points = elements_of<Packed3>(block["Positions"]);
        for (std::span<const Packed3> rest = points; const std::uint8_t stored : sizes) {
            const std::size_t size = stored == 0 ? most : stored;
            if (size > rest.size()) {
                refuse(concat("HullList needs more than the ", points.size(), " points in Positions."));
                return;
            }
            asset.hulls.push_back(unpacked(rest.first(size)));
            rest = rest.subspan(size);
        }
    }

    void read_skin(const llsd::Value& block, SkinBlock& skin) {
        constexpr std::size_t most_joints = 4096;  // Far past anything real; it bounds the work.
        for (const llsd::Value& name : block["joint_names"].items())
            skin.joint_names.push_back(valid_utf8(name.text()));
        const std::size_t joints = skin.joint_names.size();
        const auto matrices = block["inverse_bind_matrix"].items();
        if (matrices.size() != joints)
            return warn(concat("The skin has ", joints, " joints but ", matrices.size(),
                               " inverse bind matrices, so a viewer drops it."));
        if (joints > most_joints) return warn(concat("The skin has ", grouped(joints), " joints, too many to read."));
        for (const llsd::Value& matrix : matrices) skin.inverse_binds.push_back(matrix_of(matrix));
        if (block.has("bind_shape_matrix")) skin.bind_shape = matrix_of(block["bind_shape_matrix"]);

        const auto overrides = block["alt_inverse_bind_matrix"].items();
        if (overrides.empty()) return;
        if (overrides.size() != joints)
            return warn(concat("The skin has ", joints, " joints but ", overrides.size(),
                               " joint positions, so a viewer ignores those."));
        for (const llsd::Value& matrix : overrides) skin.overrides.push_back(origin_of(matrix_of(matrix)));
        skin.pelvis_offset = block["pelvis_offset"].number();
        skin.lock_scale = block["lock_scale_if_joint_position"].number() != 0;
    }

    void check_levels(const Asset& asset) {
        where_.clear();
        const auto drawn =
            std::ranges::find_if(asset.levels, [](const Level& level) { return triangle_count(level) > 0; });
        if (drawn == asset.levels.end()) {
            report(verdict_.refusals, {.code = Code::no_triangles,
                                       .message = "No level of the mesh has a triangle.",
                                       .remedy = "Upload the model again with its geometry."});
        } else if (drawn != asset.levels.begin()) {
            warn(concat("The high level has no triangles, so the ", level_names[drawn - asset.levels.begin()],
                        " level stands in for it."));
        }
        if (drawn != asset.levels.end() && std::ranges::any_of(asset.levels, [&](const Level& level) {
                return !level.empty() && level.size() != drawn->size();
            }))
            warn("The levels differ in their number of faces, so a viewer loses textures as it switches.");
    }

    std::size_t max_block_bytes_;
    Verdict& verdict_;
    llsd::Value header_;
    ByteView body_;
    std::string where_;
};

}  // namespace

bool is_mesh_asset(ByteView file) {
    std::string_view start = text_of(file);
    if (start.starts_with(llsd::binary_banner)) start.remove_prefix(llsd::binary_banner.size());
    // The count of keys is big-endian and small, which tells it from JSON.
    return start.starts_with(std::string_view("{\0\0", 3));
}

Asset read_asset(ByteView file, std::size_t max_block_bytes, Verdict& verdict) {
    return AssetReader(max_block_bytes, verdict).read(file);
}

}  // namespace meshsmith::slmesh
