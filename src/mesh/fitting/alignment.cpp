#include "mesh/fitting/alignment.hpp"

#include <algorithm>

#include <glm/matrix.hpp>

#include "mesh/model/posing.hpp"
#include "mesh/rig/fit.hpp"

namespace meshsmith::fitting {
namespace {

/// Cloth that is farther than this from the skin, in metres, says nothing of the fit.
constexpr float telling_gap = 0.1F;

/// Vertices of a garment, chosen by the area round them, so that a finely meshed buckle does not outvote the cloth.
std::vector<Vec3> samples_of(const Shell& garment) {
    constexpr std::size_t count = 1000;
    const auto area_of = [&](const Triangle& triangle) {
        return double{glm::length(area_vector(at_corners(garment.positions, triangle)))};
    };
    double total = 0;
    for (const Triangle& triangle : garment.triangles) total += area_of(triangle);
    std::vector<Vec3> samples;
    double passed = 0;
    for (const Triangle& triangle : garment.triangles) {
        passed += area_of(triangle);
        while ((static_cast<double>(samples.size()) + 0.5) * total < passed * count)
            samples.push_back(garment.positions[triangle[samples.size() % 3]]);
    }
    return samples;
}

/// How wide and how uneven the gap between cloth and skin is, or infinity if none of the cloth is near. Cloth under the
/// skin counts more. By its width alone, the gap would always favour the stouter of two shapes.
double misfit_of(const Shell& body, const ShellSearch& search, std::span<const Vec3> cloth, const DMat4& turn) {
    constexpr double buried_factor = 5;
    const std::size_t count = cloth.size();
    double sum = 0;
    double sum_of_squares = 0;
    bool is_near = false;
    for (const Vec3& sample : cloth) {
        const Vec3 point = transformed(turn, sample);
        const std::optional<ShellPoint> skin = search.nearest(point, telling_gap);
        is_near |= skin.has_value();
        const bool is_buried = skin && glm::dot(point - skin->position, body.face_normals[skin->triangle]) < 0;
        const double gap = !skin ? telling_gap : is_buried ? buried_factor * skin->distance : skin->distance;
        sum += gap;
        sum_of_squares += gap * gap;
    }
    if (!is_near) return std::numeric_limits<double>::infinity();
    const double mean = sum / static_cast<double>(count);
    return mean + 2 * std::sqrt(std::max(sum_of_squares / static_cast<double>(count) - mean * mean, 0.0));
}

struct TurnChoice {
    int quarter_turns = 0;
    double doubt = 1;  ///< A factor on its misfit, since a skirt fits almost as well back to front.
};

/// The likeliest is no turn, and then a garment that faces +X in its file, as those made for Second Life do.
constexpr auto turn_choices = std::to_array<TurnChoice>({{0, 1}, {3, 1.05}, {1, 1.3}, {2, 1.3}});

}  // namespace

std::optional<Alignment> align(const Model& body, const Shell& garment) {
    const Skin& as_bound = body.skin.value();
    Skin at_rest = as_bound;
    for (Joint& joint : at_rest.joints) joint.inverse_bind = glm::inverse(at_rest.to_model * joint.rest);
    const Shell bound = shell_of(body);
    const std::array shapes{Alignment{.body = bound, .skin = as_bound},
                            Alignment{.body = skinned_shell(bound, moves_to_rest(as_bound)), .skin = at_rest}};

    const std::vector<Vec3> cloth = samples_of(garment);
    const Alignment* best_shape = nullptr;
    int best_turns = 0;
    double least = std::numeric_limits<double>::infinity();
    for (const Alignment& shape : shapes) {
        const ShellSearch search(shape.body);
        // Loose cloth fits either shape, and an editor shows the mesh as it was bound.
        const double shape_doubt = &shape == &shapes.front() ? 1 : 1.02;
        for (const auto& [turns, doubt] : turn_choices) {
            const double misfit = shape_doubt * doubt * misfit_of(shape.body, search, cloth, rig::turned_by(turns));
            if (!(misfit < least)) continue;
            least = misfit;
            best_shape = &shape;
            best_turns = turns;
        }
    }
    if (!best_shape) return std::nullopt;
    Alignment result{.body = moved_shell(best_shape->body, rig::turned_by(-best_turns)), .skin = best_shape->skin};
    result.skin.to_model = rig::turned_by(-best_turns) * result.skin.to_model;
    for (Joint& joint : result.skin.joints) joint.inverse_bind *= rig::turned_by(best_turns);
    return result;
}

}  // namespace meshsmith::fitting
