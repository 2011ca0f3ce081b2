#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "meshsmith/collision.hpp"
#include "meshsmith/convert.hpp"
#include "meshsmith/finding.hpp"
#include "meshsmith/scale.hpp"

/// Rigid bodies made of portable collision, whatever engine runs them. Link `meshsmith::physics`.
/// Region axes with Z up; metres, seconds, kilograms and radians. docs/programmers/physics.md has an example.
namespace meshsmith::physics {

/// The limit on each side of a part. A side that is under `min_prim_scale` collides as if it were that long.
inline constexpr double max_scale = max_model_size;
inline constexpr double max_coordinate = 32768;  ///< The limit on each coordinate, either way, and the ground's reach.
inline constexpr double max_speed = 500;         ///< A faster body is slowed to this.
inline constexpr double max_spin = 100;          ///< A body that spins faster, in radians a second, is slowed to this.

/// The engine and its version, such as "Jolt 5.5.0".
[[nodiscard]] std::string engine_name();

/// One object of a linkset. Its pose is in the body's frame, and its source is read only while a shape is prepared.
struct StaticPart {
    std::reference_wrapper<const CollisionSource> source;
    Pose pose;
};

/// One object of a dynamic linkset. It is like a `StaticPart`, but cannot have triangles.
struct DynamicPart {
    std::reference_wrapper<const ConvexShape> source;
    Pose pose;
};

/// The collision of each prim of a converted model, from which its compound body is prepared.
class LinksetCollision {
public:
    /// Prims that share a collision rendition share its source. A viewer's mesh is one prim, at the model's scale.
    [[nodiscard]] static Result<LinksetCollision> read(const Conversion& model, const CollisionLimits& limits = {});

    /// These give one part for each of `Linkset::parts`, in order, so `Hit::part` is an index into that list. The
    /// body's origin is the centre of the whole model's box. The parts refer to sources that this object owns.
    [[nodiscard]] std::vector<StaticPart> static_parts() const&;
    [[nodiscard]] std::vector<DynamicPart> dynamic_parts() const&;
    void static_parts() const&& = delete;
    void dynamic_parts() const&& = delete;

private:
    LinksetCollision() = default;

    std::map<std::string, CollisionSource> sources_;   ///< By their renditions' ids. The empty id has no shapes.
    std::vector<std::pair<std::string, Pose>> prims_;  ///< Each prim's source and pose.
};

struct PreparedShape;

/// Shapes are immutable and cheap to copy. Any bodies, worlds and threads may share one, and it outlives its cache.
class StaticShape {
public:
    // Without moves, no shape is ever empty.
    StaticShape(const StaticShape&) = default;
    StaticShape& operator=(const StaticShape&) = default;

private:
    friend class DynamicShape;
    friend class ShapeCache;
    friend class World;
    explicit StaticShape(std::shared_ptr<const PreparedShape> prepared);

    std::shared_ptr<const PreparedShape> prepared_;
};

class DynamicShape {
public:
    DynamicShape(const DynamicShape&) = default;
    DynamicShape& operator=(const DynamicShape&) = default;

    /// The sum of the hulls' volumes, so an overlap counts twice.
    [[nodiscard]] double volume() const;
    /// The centre of mass in the body's frame.
    [[nodiscard]] glm::dvec3 center_of_mass() const;
    /// The same hulls as a static shape, for a body that must stop at once.
    [[nodiscard]] StaticShape as_static() const;

private:
    friend class ShapeCache;
    friend class World;
    explicit DynamicShape(std::shared_ptr<const PreparedShape> prepared);

    std::shared_ptr<const PreparedShape> prepared_;
};

struct CacheOptions {
    std::string folder;  ///< The disk cache's folder, which is made if missing. If empty, nothing is kept on disk.
    std::uint64_t memory_bytes = 256 << 20;
    std::uint64_t disk_bytes = 1 << 30;
    CollisionLimits limits;
};

/// Each distinct source of each prepared shape counts once: as a hit, a miss or rebuilt.
struct CacheStatus {
    std::uint64_t memory_hits = 0;
    std::uint64_t disk_hits = 0;
    std::uint64_t misses = 0;   ///< Sources that were cooked because they had no entry.
    std::uint64_t rebuilt = 0;  ///< Sources that were cooked again because their entry was damaged.
    std::uint64_t memory_bytes = 0;
    std::uint64_t disk_bytes = 0;  ///< The size as last measured: other processes may have written since.
    std::string disk_problem;      ///< Why the last write to disk failed, or empty if it did not.
};

/// Prepares shapes, on any number of threads at once. A source is cooked once for every scale and pose.
class ShapeCache {
public:
    explicit ShapeCache(const CacheOptions& options = {});
    ShapeCache(const ShapeCache&) = delete;
    ShapeCache& operator=(const ShapeCache&) = delete;
    ~ShapeCache();

    /// Each part is made of what `static_kind` says. If none has collision, nothing hits the body.
    [[nodiscard]] Result<StaticShape> prepare_static(const std::vector<StaticPart>& parts);
    /// Each part is made of what `dynamic_kind` says. At least one must have collision.
    [[nodiscard]] Result<DynamicShape> prepare_dynamic(const std::vector<DynamicPart>& parts);

    [[nodiscard]] CacheStatus status() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Names a body in one world, which never gives the same id twice.
enum class BodyId : std::uint64_t {};

/// What a cast reports for the ground plane. It cannot be moved or removed.
inline constexpr BodyId ground{0};

/// All that a body needs, beside its parts and options, to go on in another world. Every vector is in region axes.
struct BodyState {
    glm::dvec3 position{0};  ///< The origin of the body's frame, in which its parts are posed.
    glm::dquat rotation{1, 0, 0, 0};
    glm::dvec3 linear_velocity{0};  ///< The centre of mass's velocity, so spin alone does not move a body.
    glm::dvec3 angular_velocity{0};

    bool operator==(const BodyState&) const = default;
};

struct BodyOptions {
    double density = 1000;          ///< 1 to 100,000.
    double friction = 0.6;          ///< 0 to 255. A contact takes the geometric mean of its two.
    double restitution = 0;         ///< 0 to 1. A contact takes the greater.
    double linear_damping = 0;      ///< The rate at which speed decays, 0 to 100 a second.
    double angular_damping = 0.05;  ///< The rate at which spin decays, 0 to 100 a second.
};

struct WorldOptions {
    glm::dvec3 gravity{0, 0, -9.8};           ///< Up to 1,000 on each axis.
    std::optional<double> ground_height = 0;  ///< Everything under it is solid.
    double step_seconds = 1.0 / 45;           ///< 0.001 to 0.1.
    std::uint32_t max_bodies = 65'536;        ///< 1 to 1,000,000.
    std::uint32_t max_contacts = 32'768;      ///< The most contacts in one step, 16 to 1,000,000.
};

/// The path of a ray, or of the centre of a sphere or capsule.
struct Ray {
    glm::dvec3 origin{0};
    glm::dvec3 direction{0};  ///< Its length does not matter, from 1e-9 to 1e9.
    double distance = 0;      ///< From 1e-9 to `4 * max_coordinate`.
    std::optional<BodyId> ignore;
};

struct Hit {
    BodyId body{};
    std::size_t part = 0;    ///< The part's index in the list that the shape was prepared from.
    double distance = 0;     ///< How far the cast went before touching; 0 if it began inside.
    glm::dvec3 position{0};  ///< The point of contact on the body.
    glm::dvec3 normal{0};    ///< A unit vector from the body towards what was cast.
};

/// A deterministic simulation. Const calls may run side by side; any other call needs the world to itself.
/// A refused call changes nothing. A world that was moved from can only be assigned to or destroyed.
class World {
public:
    [[nodiscard]] static Result<World> create(const WorldOptions& options = {});
    World(World&&) noexcept;
    World& operator=(World&&) noexcept;
    ~World();

    /// The shape's type decides whether the body is dynamic. A static body's velocities are always zero.
    [[nodiscard]] Result<BodyId> add(const StaticShape& shape, const BodyState& state, const BodyOptions& options = {});
    [[nodiscard]] Result<BodyId> add(const DynamicShape& shape, const BodyState& state,
                                     const BodyOptions& options = {});
    [[nodiscard]] Result<void> remove(BodyId body);

    /// Keeps the body's id, options and state, and makes it static or dynamic to suit.
    [[nodiscard]] Result<void> set_shape(BodyId body, const StaticShape& shape);
    [[nodiscard]] Result<void> set_shape(BodyId body, const DynamicShape& shape);

    /// Keeps the body's shape and velocities.
    [[nodiscard]] Result<void> move(BodyId body, const glm::dvec3& position, const glm::dquat& rotation);
    [[nodiscard]] Result<BodyState> capture(BodyId body) const;
    [[nodiscard]] Result<void> restore(BodyId body, const BodyState& state);

    /// Advances by `step_seconds`. It warns if there were more than `max_contacts`, and some were ignored.
    [[nodiscard]] Findings step();
    /// The dynamic bodies that have not come to rest, oldest first.
    [[nodiscard]] std::vector<BodyId> awake() const;

    /// These give the first thing in the way, if any. A radius is from 0.001 to 128.
    [[nodiscard]] Result<std::optional<Hit>> cast_ray(const Ray& ray) const;
    [[nodiscard]] Result<std::optional<Hit>> cast_sphere(const Ray& ray, double radius) const;
    /// The capsule is upright. Its `height` from end to end is from twice the radius to 256.
    [[nodiscard]] Result<std::optional<Hit>> cast_capsule(const Ray& ray, double radius, double height) const;

private:
    struct State;
    explicit World(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace meshsmith::physics
