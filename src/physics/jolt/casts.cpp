#include "physics/jolt/casts.hpp"

#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/ShapeCast.h>
#include <glm/geometric.hpp>

namespace meshsmith::physics::engine {
namespace {

struct AllBut final : JPH::BodyFilter {
    explicit AllBut(std::optional<BodyId> body) : ignored(body) {}

    [[nodiscard]] bool ShouldCollideLocked(const JPH::Body& body) const override {
        return BodyId{body.GetUserData()} != ignored;
    }

    std::optional<BodyId> ignored;
};

/// Jolt would go on to find the deepest of all that a cast starts inside, which can be millions of triangles.
struct FirstHitCollector final : JPH::ClosestHitCollisionCollector<JPH::CastShapeCollector> {
    void AddHit(const JPH::ShapeCastResult& found) override {
        ClosestHitCollisionCollector::AddHit(found);
        if (found.mFraction <= 0) ForceEarlyOut();
    }
};

/// A point that starts inside, or a triangle too small for floats, gives no normal.
glm::dvec3 unit_or(const glm::dvec3& normal, const glm::dvec3& fallback) {
    const double length = glm::length(normal);
    return std::isfinite(length) && length > 0 ? normal / length : fallback;
}

std::optional<JoltHit> cast_point(const JPH::PhysicsSystem& system, const Ray& ray) {
    const JPH::RRayCast cast(to_jolt(ray.origin), to_jolt(ray.direction * ray.distance));
    JPH::ClosestHitCollisionCollector<JPH::CastRayCollector> closest;
    system.GetNarrowPhaseQueryNoLock().CastRay(cast, {}, closest, {}, {}, AllBut(ray.ignore));
    if (!closest.HadHit()) return std::nullopt;

    const JPH::RayCastResult& found = closest.mHit;
    const double distance = found.mFraction * ray.distance;
    const glm::dvec3 position = ray.origin + ray.direction * distance;
    const JPH::Body& body = *system.GetBodyLockInterfaceNoLock().TryGetBody(found.mBodyID);
    const glm::dvec3 normal = distance > 0
                                  ? from_jolt(body.GetWorldSpaceSurfaceNormal(found.mSubShapeID2, to_jolt(position)))
                                  : glm::dvec3(0);
    return JoltHit{.body = found.mBodyID,
                   .place = found.mSubShapeID2,
                   .hit = {.distance = distance, .position = position, .normal = unit_or(normal, -ray.direction)}};
}

JPH::ShapeRefC shape_of(const Probe& probe) {
    const auto radius = static_cast<float>(probe.radius);
    const auto half_shaft = static_cast<float>(probe.height / 2 - probe.radius);
    if (half_shaft > 0) return new JPH::CapsuleShape(half_shaft, radius);
    return new JPH::SphereShape(radius);
}

std::optional<JoltHit> cast_volume(const JPH::PhysicsSystem& system, const Ray& ray, const Probe& probe) {
    const JPH::ShapeRefC shape = shape_of(probe);
    const JPH::Vec3 origin = to_jolt(ray.origin);
    // Jolt's capsule lies along Y.
    const JPH::Mat44 upright({1, 0, 0, 0}, {0, 0, 1, 0}, {0, -1, 0, 0}, origin);
    const JPH::RShapeCast cast(shape, JPH::Vec3::sOne(), upright, to_jolt(ray.direction * ray.distance));
    JPH::ShapeCastSettings settings;
    // So that a cast which starts inside hits, whichever way it goes.
    settings.mBackFaceModeConvex = JPH::EBackFaceMode::CollideWithBackFaces;
    settings.mReturnDeepestPoint = true;
    settings.mActiveEdgeMode = JPH::EActiveEdgeMode::CollideWithAll;
    settings.mUseShrunkenShapeAndConvexRadius = true;
    FirstHitCollector closest;
    system.GetNarrowPhaseQueryNoLock().CastShape(cast, settings, origin, closest, {}, {}, AllBut(ray.ignore));
    if (!closest.HadHit()) return std::nullopt;

    const JPH::ShapeCastResult& found = closest.mHit;
    return JoltHit{.body = found.mBodyID2,
                   .place = found.mSubShapeID2,
                   .hit = {.distance = found.mFraction * ray.distance,
                           .position = from_jolt(origin) + from_jolt(found.mContactPointOn2),
                           .normal = unit_or(-from_jolt(found.mPenetrationAxis), -ray.direction)}};
}

}  // namespace

std::optional<JoltHit> first_hit(const JPH::PhysicsSystem& system, const Ray& ray, const Probe& probe) {
    return probe.radius > 0 ? cast_volume(system, ray, probe) : cast_point(system, ray);
}

}  // namespace meshsmith::physics::engine
