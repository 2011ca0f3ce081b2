#include "physics/jolt/shapes.hpp"

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/EmptyShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/ScaledShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>

namespace meshsmith::physics::engine {
namespace {

JPH::ShapeRefC sized(const Child& child) {
    const JPH::Vec3 size = to_jolt(child.pose.scale);
    switch (child.kind) {
        // Rounded edges make contacts cheaper. Jolt's usual 5 cm would turn a small box into a ball.
        case ShapeKind::box: return new JPH::BoxShape(size / 2, std::min(0.01F, size.ReduceMin() / 20));
        case ShapeKind::sphere: return new JPH::SphereShape(size.GetX() / 2);
        case ShapeKind::trimesh: return new JPH::ScaledShape(child.collider->shape, size / cooked_mesh_size);
        default: return new JPH::ScaledShape(child.collider->shape, size);
    }
}

}  // namespace

std::expected<std::shared_ptr<const Shape>, std::string> assemble(std::span<const Child> children) {
    start_jolt();
    if (children.empty()) return std::make_shared<const Shape>(new JPH::EmptyShape);

    JPH::StaticCompoundShapeSettings settings;
    for (const Child& child : children)
        settings.AddShape(to_jolt(child.pose.position), to_jolt(child.pose.rotation), sized(child), child.part);
    const JPH::ShapeSettings::ShapeResult joined = settings.Create();
    if (joined.HasError()) return std::unexpected(joined.GetError().c_str());

    Shape shape{.whole = joined.Get().GetPtr(), .only_part = children.front().part};
    // Jolt makes no compound of one child.
    if (children.size() > 1) shape.compound = static_cast<const JPH::CompoundShape*>(shape.whole.GetPtr());
    if (const JPH::Vec3 center = shape.whole->GetCenterOfMass(); center != JPH::Vec3::sZero())
        shape.whole = new JPH::OffsetCenterOfMassShape(shape.whole, -center);
    return std::make_shared<const Shape>(std::move(shape));
}

std::uint32_t part_at(const Shape& shape, const JPH::SubShapeID& place) {
    if (shape.compound == nullptr) return shape.only_part;
    JPH::SubShapeID within_child;
    return shape.compound->GetCompoundUserData(shape.compound->GetSubShapeIndexFromID(place, within_child));
}

}  // namespace meshsmith::physics::engine
