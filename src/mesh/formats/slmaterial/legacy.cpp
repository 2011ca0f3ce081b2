#include "mesh/formats/slmaterial/legacy.hpp"

namespace meshsmith::slmaterial {
namespace {

constexpr Vec2 centre{0.5F};
constexpr Vec2 flip{1, -1};

}  // namespace

Vec2 legacy_uv(const LegacyLook& look, const Vec2& uv) {
    const Vec2 turned = UvTransform{.rotation = look.rotation}.apply((uv - centre) * flip);
    return (turned * look.repeats + look.offset) * flip + centre;
}

bool set_legacy_transform(LegacyLook& look, const UvTransform& transform) {
    // The rows of the matrix that the viewer must apply, with V upward on both sides.
    const UvTransform linear{.scale = transform.scale, .rotation = transform.rotation};
    const Vec2 along_u = linear.apply({1, 0}) * flip;
    const Vec2 along_v = linear.apply({0, -1}) * flip;
    const Vec2 first_row(along_u.x, along_v.x);
    const Vec2 second_row(along_u.y, along_v.y);

    const Vec2 turn = unit_or(first_row.x < 0 ? -first_row : first_row, Vec2(1, 0));
    look.rotation = std::atan2(turn.y, turn.x) + 0.0F;
    look.repeats = {glm::dot(first_row, turn), glm::dot(second_row, Vec2(-turn.y, turn.x))};
    // An offset is stored from -1 to 1, and whole repeats do not show.
    const Vec2 offset = (transform.apply(centre) - centre) * flip;
    look.offset = offset - glm::trunc(offset) + 0.0F;
    return std::abs(glm::dot(second_row, turn)) <= 1e-3F * glm::length(second_row);
}

}  // namespace meshsmith::slmaterial
