#pragma once

#include <array>
#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <glm/ext/vector_float2.hpp>
#include <glm/ext/vector_float3.hpp>

#include "meshsmith/bytes.hpp"
#include "meshsmith/collision.hpp"
#include "meshsmith/convert.hpp"
#include "meshsmith/finding.hpp"
#include "meshsmith/levels.hpp"
#include "meshsmith/policy.hpp"

/// Parametric and sculpted prims, as a viewer draws them. See docs/creators/prims.md.
namespace meshsmith {

/// A prim's shape in the integers of the viewer's protocol. The default is a plain box.
/// A value outside its legal range is clamped as a viewer clamps it, with a warning.
struct PrimShape {
    std::uint8_t path_curve = 16;
    std::uint8_t profile_curve = 1;
    std::uint16_t path_begin = 0;
    std::uint16_t path_end = 0;
    std::uint8_t path_scale_x = 100;
    std::uint8_t path_scale_y = 100;
    std::int8_t path_shear_x = 0;  ///< The protocol carries both shears in unsigned bytes: 236 is -20.
    std::int8_t path_shear_y = 0;
    std::int8_t path_twist = 0;
    std::int8_t path_twist_begin = 0;
    std::int8_t path_radius_offset = 0;
    std::int8_t path_taper_x = 0;
    std::int8_t path_taper_y = 0;
    std::uint8_t path_revolutions = 0;
    std::int8_t path_skew = 0;
    std::uint16_t profile_begin = 0;
    std::uint16_t profile_end = 0;
    std::uint16_t profile_hollow = 0;
    std::uint8_t sculpt_type = 0;
    Bytes sculpt_map;  ///< A PNG, JPEG or JPEG 2000 file. Empty unless `sculpt_type` is set.

    bool operator==(const PrimShape&) const = default;
};

/// One face, in region axes, before the prim's scale: multiply positions by that and divide normals by it.
struct PrimFace {
    std::vector<glm::vec3> positions;
    std::vector<glm::vec3> normals;
    std::vector<glm::vec2> uvs;                           ///< The origin is top left, as in glTF.
    std::vector<std::array<std::uint32_t, 3>> triangles;  ///< Counter-clockwise from outside.
};

struct PrimMesh {
    /// Each level is indexed by the viewer's face numbers. A face without area, such as a cone's top, is empty.
    PerLevel<std::vector<PrimFace>> levels;
    Findings warnings;
};

/// Builds a prim's faces at every level of detail. Only a sculpt can be refused, for its type or its map.
[[nodiscard]] Result<PrimMesh> prim_mesh(const PrimShape& shape, const Policy& policy = {});

struct PrimCollision {
    std::shared_ptr<const CollisionSource> source;  ///< The source is never null, and serves every scale.
    Findings warnings;
};

/// Builds the collision of a prim's high level. The result passes `check_collision` under the policy's limits.
[[nodiscard]] Result<PrimCollision> prim_collision(const PrimShape& shape, const Policy& policy = {});

/// Remembers `prim_collision`, so that prims of one shape share one source. Threads may share it.
class PrimCache {
public:
    /// Past `max_bytes`, the cache forgets the shapes that were asked for longest ago.
    explicit PrimCache(std::uint64_t max_bytes = 64 << 20, Policy policy = {});
    PrimCache(const PrimCache&) = delete;
    PrimCache& operator=(const PrimCache&) = delete;
    ~PrimCache();

    [[nodiscard]] Result<PrimCollision> collision(const PrimShape& shape);

private:
    struct State;

    std::unique_ptr<State> state_;
};

/// Gives the image that a `sculpt_map` names, or a sentence that says why it cannot.
using ReadSculptMap = std::function<std::expected<Bytes, std::string>(std::string_view name)>;

/// Converts a prim that is described in JSON to a "gltf" rendition in metres and a "collision" rendition.
[[nodiscard]] Result<Conversion> convert_prim(ByteView json, const ReadSculptMap& read_map = {},
                                              const Policy& policy = {});

}  // namespace meshsmith
