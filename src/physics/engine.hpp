#pragma once

#include <span>

#include "meshsmith/physics.hpp"
#include "physics/solid.hpp"

/// The interface that an engine's adapter defines; jolt/ is the one that is linked. Its arguments have been checked.
/// A body's frame here is at its centre of mass, and so is the position of a `BodyState`.
namespace meshsmith::physics::engine {

/// Names every choice that changes cooked bytes, beside `engine_name()`.
[[nodiscard]] std::string cook_settings();

/// A cooked hull or triangle mesh.
struct Collider;
using SharedCollider = std::shared_ptr<const Collider>;

/// These cook points that are in the unit box and reach across it. An error is in the engine's words.
[[nodiscard]] std::expected<SharedCollider, std::string> cook_hull(const Hull& hull);
[[nodiscard]] std::expected<SharedCollider, std::string> cook_mesh(const TriangleMesh& mesh);

/// The faces of a cooked hull, counter-clockwise from outside.
[[nodiscard]] std::vector<Corners> surface_of(const Collider& hull);

/// The most memory that cooking takes.
[[nodiscard]] std::uint64_t bytes_to_cook(std::uint64_t hull_vertices, std::uint64_t triangles);

[[nodiscard]] Bytes save(const Collider& collider);
/// Reads what `save` wrote, or gives null if that fails. The bytes are trusted.
[[nodiscard]] SharedCollider load(ByteView saved);

struct Child {
    ShapeKind kind{};  ///< A box or sphere fills the unit box, and has no use for the collider.
    const Collider* collider = nullptr;
    Pose pose;
    std::uint32_t part = 0;
};

/// All that one body is made of.
struct Shape;

/// Joins cooked colliders into a shape, sharing them. It fails only if the whole is more than the engine can address.
[[nodiscard]] std::expected<std::shared_ptr<const Shape>, std::string> assemble(std::span<const Child> children);

using Handle = std::uint32_t;

struct NewBody {
    BodyId id{};
    const Shape* shape = nullptr;  ///< The shape must outlive the body.
    std::optional<Solid> solid;    ///< This is absent for a static body.
    BodyState state;
    BodyOptions options;
};

/// What is cast: an upright capsule, a sphere if it is no taller than wide, or a point if it has no radius.
struct Probe {
    double radius = 0;
    double height = 0;
};

/// An engine's world. Adding, removing or moving a body wakes those around it.
class Simulation {
public:
    virtual ~Simulation() = default;

    [[nodiscard]] virtual Handle add(const NewBody& body) = 0;
    virtual void remove(Handle body) = 0;
    [[nodiscard]] virtual BodyState state_of(Handle body) const = 0;
    virtual void set_state(Handle body, const BodyState& state) = 0;

    /// Advances by one step. Returns false if there was no room for some contacts.
    [[nodiscard]] virtual bool step() = 0;
    /// The dynamic bodies that have not come to rest, in any order.
    [[nodiscard]] virtual std::vector<BodyId> awake() const = 0;
    /// The first thing in the way, if any. The ray's direction must be of unit length.
    [[nodiscard]] virtual std::optional<Hit> cast(const Ray& ray, const Probe& probe) const = 0;
};

[[nodiscard]] std::unique_ptr<Simulation> simulate(const WorldOptions& options);

}  // namespace meshsmith::physics::engine
