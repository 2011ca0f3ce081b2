#include "physics/jolt/shapes.hpp"
// After Jolt.h.
#include <map>
#include <random>

#include <Jolt/Core/StreamIn.h>
#include <Jolt/Core/StreamOut.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace meshsmith::physics::engine {
namespace {

/// Raise it when anything here changes what is cooked.
constexpr int recipe = 1;

/// As a share of the hull's box: under 3 mm at the largest scale.
constexpr float hull_tolerance = 1e-5F;
constexpr float loosest_hull_tolerance = 1e-2F;

struct Output final : JPH::StreamOut {
    void WriteBytes(const void* data, std::size_t size) override {
        append(bytes, {static_cast<const std::uint8_t*>(data), size});
    }
    [[nodiscard]] bool IsFailed() const override { return false; }

    Bytes bytes;
};

struct Input final : JPH::StreamIn {
    explicit Input(ByteView bytes) : reader(bytes) {}

    void ReadBytes(void* data, std::size_t size) override {
        std::ranges::copy(reader.take(size), static_cast<std::uint8_t*>(data));
    }
    [[nodiscard]] bool IsEOF() const override { return reader.failed(); }
    [[nodiscard]] bool IsFailed() const override { return reader.failed(); }

    ByteReader reader;
};

std::expected<SharedCollider, std::string> piece_from(const JPH::ShapeSettings::ShapeResult& result) {
    if (result.HasError()) return std::unexpected(result.GetError().c_str());
    return std::make_shared<const Collider>(result.Get().GetPtr());
}

/// Jolt finds a triangle's neighbours by index, and bodies catch on edges that have none.
void add_welded(JPH::MeshShapeSettings& settings, const TriangleMesh& mesh) {
    std::map<std::array<float, 3>, std::uint32_t> index_at;
    std::vector<std::uint32_t> welded;
    welded.reserve(mesh.positions.size());
    for (const glm::vec3& position : mesh.positions) {
        const glm::vec3 p = position * cooked_mesh_size;
        const auto [entry, is_new] = index_at.try_emplace({p.x, p.y, p.z}, settings.mTriangleVertices.size());
        if (is_new) settings.mTriangleVertices.emplace_back(p.x, p.y, p.z);
        welded.push_back(entry->second);
    }
    for (const auto& [a, b, c] : mesh.triangles)
        settings.mIndexedTriangles.emplace_back(welded[a], welded[b], welded[c], 0);
}

/// Dropping a triangle can shrink the grid that Jolt rounds to, and so flatten another.
void drop_degenerate(JPH::MeshShapeSettings& settings) {
    std::size_t before = 0;
    do {
        before = settings.mIndexedTriangles.size();
        settings.Sanitize();
    } while (settings.mIndexedTriangles.size() < before);
}

/// Jolt's guard against tunnelling ignores the backs of triangles whatever it is told, so they get fronts of their
/// own. Their own vertices keep the two sides from being taken for neighbours.
void add_backs(JPH::MeshShapeSettings& settings) {
    const JPH::VertexList vertices = settings.mTriangleVertices;
    const JPH::IndexedTriangleList fronts = settings.mIndexedTriangles;
    const auto first = static_cast<std::uint32_t>(vertices.size());
    for (const JPH::Float3& vertex : vertices) settings.mTriangleVertices.push_back(vertex);
    for (const JPH::IndexedTriangle& front : fronts)
        settings.mIndexedTriangles.emplace_back(first + front.mIdx[0], first + front.mIdx[2], first + front.mIdx[1], 0);
}

}  // namespace

std::string cook_settings() {
    using JPH::uint64;
    return concat("build ", JPH_VERSION_ID, ", recipe ", recipe);
}

std::expected<SharedCollider, std::string> cook_hull(const Hull& hull) {
    // Jolt would leave the rest out in silence.
    if (hull.size() > JPH::ConvexHullShape::cMaxPointsInHull) return std::unexpected("It has over 256 vertices.");
    start_jolt();
    // No convex radius: it would round the corners by different amounts under an uneven scale.
    JPH::ConvexHullShapeSettings settings;
    settings.mMaxConvexRadius = 0;
    settings.mHullTolerance = hull_tolerance;
    for (const glm::vec3& point : hull) settings.mPoints.emplace_back(point.x, point.y, point.z);

    // Jolt's floats fail on some nearly coplanar faces. Shaking the points, a little more each time, gets past that.
    std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): a source always cooks to the same bytes.
    const auto shake = [&] { return (static_cast<float>(random() % 2001) / 1000 - 1) * settings.mHullTolerance; };
    while (settings.Create().HasError() && settings.mHullTolerance < loosest_hull_tolerance) {
        settings.ClearCachedResult();
        for (std::size_t i = 0; i < hull.size(); ++i)
            settings.mPoints[i] = {hull[i].x + shake(), hull[i].y + shake(), hull[i].z + shake()};
        settings.mHullTolerance *= 1.25F;
    }
    return piece_from(settings.Create());
}

std::expected<SharedCollider, std::string> cook_mesh(const TriangleMesh& mesh) {
    start_jolt();
    JPH::MeshShapeSettings settings;
    add_welded(settings, mesh);
    drop_degenerate(settings);
    // What is left out is under a millionth of the mesh across, and stops nothing.
    if (settings.mIndexedTriangles.empty()) return piece_from(JPH::EmptyShapeSettings().Create());
    add_backs(settings);
    return piece_from(settings.Create());
}

std::vector<Corners> surface_of(const Collider& hull) {
    const auto& shape = static_cast<const JPH::ConvexHullShape&>(*hull.shape);
    const auto point = [&](JPH::uint index) {
        return from_jolt(shape.GetPoint(index)) + from_jolt(shape.GetCenterOfMass());
    };
    std::vector<Corners> surface;
    std::array<JPH::uint, JPH::ConvexHullShape::cMaxPointsInHull> corners{};
    for (JPH::uint face = 0; face < shape.GetNumFaces(); ++face) {
        const JPH::uint count = shape.GetFaceVertices(face, corners.size(), corners.data());
        for (JPH::uint last = 2; last < count; ++last)
            surface.push_back({point(corners[0]), point(corners[last - 1]), point(corners[last])});
    }
    return surface;
}

std::uint64_t bytes_to_cook(std::uint64_t hull_vertices, std::uint64_t triangles) {
    return 512 * hull_vertices + 768 * triangles;
}

Bytes save(const Collider& collider) {
    Output output;
    collider.shape->SaveBinaryState(output);
    return std::move(output.bytes);
}

SharedCollider load(ByteView saved) {
    start_jolt();
    Input input(saved);
    return piece_from(JPH::Shape::sRestoreFromBinaryState(input)).value_or(nullptr);
}

}  // namespace meshsmith::physics::engine
