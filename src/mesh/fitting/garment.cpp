#include "mesh/fitting/garment.hpp"

#include <algorithm>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/fitting/alignment.hpp"
#include "mesh/fitting/influences.hpp"
#include "mesh/fitting/poke_through.hpp"
#include "mesh/fitting/transfer.hpp"
#include "mesh/formats/gltf/skin_writer.hpp"
#include "mesh/gate/gate.hpp"
#include "mesh/model/posing.hpp"

namespace meshsmith::fitting {
namespace {

Result<gate::Glb> admit_file(ByteView file, Rig mode, const Policy& policy) {
    Verdict verdict;
    std::optional<gate::Glb> glb = gate::admit_glb(file, {.skip_textures = true, .rig = mode}, policy, verdict);
    if (!glb || !verdict.accepted()) return std::unexpected(Verdict{.refusals = std::move(verdict.refusals)});
    return std::move(*glb);
}

/// A body with its own proportions passes its overrides on to the garment.
Result<Model> read_body(ByteView file, const Policy& policy) {
    Result<gate::Glb> body = admit_file(file, Rig::check, policy);
    if (!body && body.error().refusals.front().code == Code::joint_misplaced)
        body = admit_file(file, Rig::keep_proportions, policy);
    if (body && body->model.skin) return std::move(body->model);
    if (body)
        return refused({.code = Code::body_unusable,
                        .message = "The body has no skin, so it has no weights to give.",
                        .remedy = "Give --body the rigged body, exported with its armature."});
    const Finding& cause = body.error().refusals.front();
    return refused({.code = Code::body_unusable,
                    .message = concat("The body cannot be worn. ", cause.message),
                    .where = cause.where,
                    .remedy = cause.code == Code::unknown_joint
                                  ? "Convert the body with --rig retarget, and model the garment on its bento.glb."
                                  : "Convert the body by itself to see how to mend it."});
}

Finding garment_is_elsewhere(const Model& garment, const Model& body) {
    const auto span_of = [](const Model& model) {
        const DBox box = bounds_of(model);
        return concat("from ", rounded(box.low.z), " to ", rounded(box.high.z), " m high");
    };
    return {.code = Code::garment_unusable,
            .message = concat("The garment does not lie on the body. It is ", span_of(garment), ", and the body is ",
                              span_of(body), "."),
            .remedy = "Export it where it lies on the body. If its unit or its up axis is wrong, give --unit or --up."};
}

/// An exporter that moves each object to the origin leaves half of it underground. A shoe may lie there by right.
bool is_centred_on_the_ground(const Model& garment, const Model& body) {
    constexpr double tallest_shoe = 0.35;
    const DBox box = bounds_of(garment);
    return bounds_of(body).low.z > -0.05 && box.extent().z > tallest_shoe && box.center().z < 0.03;
}

void report_poke_through(const rig::FitReport& fit, Findings& warnings) {
    std::vector<std::string> poses;
    const rig::PoseReport* worst = nullptr;
    for (const rig::PoseReport& pose : fit.poses) {
        if (pose.places.empty()) continue;
        poses.push_back(pose.pose);
        if (!worst || pose.places.front().depth > worst->places.front().depth) worst = &pose;
    }
    if (!worst) return;
    const rig::PokeThrough& deepest = worst->places.front();
    report(warnings,
           {.code = Code::body_pokes_through,
            .message = concat("The body comes through the garment in ", poses.size(), " of ", fit.poses.size(),
                              " test poses. It comes farthest at ", deepest.joint, ", by ",
                              rounded(1000 * deepest.depth), " mm, in the pose ", in_quotes(worst->pose), "."),
            .found = deepest.depth,
            .remedy = "See the places with --report. Loosen the garment there, or hide that skin with an "
                      "alpha layer.",
            .details = poses});
}

/// Every vertex of the file, at any level of detail, takes the weights of the nearest point of the fitted surface.
Bytes rigged_glb(ByteView file, const gate::Glb& glb, const Shell& shell, const Skin& skin, std::size_t influences) {
    Model weighted{.groups = {LodGroup()}, .skin = skin};
    weighted.groups.front().levels.front().push_back({.influences = shell.influences});
    const ShellSearch search(shell);
    return gltf::with_skin(file, glb.document, glb.placements, weighted, [&](const DVec3& point) {
        const std::optional<ShellPoint> nearest = search.nearest(point, any_distance);
        return nearest ? limited(weights_at(shell, *nearest), influences) : shell.influences.front();
    });
}

}  // namespace

Result<FittedGarment> fit_garment(ByteView garment, ByteView body, const Policy& policy) {
    const Result<gate::Glb> glb = admit_file(garment, Rig::rest_pose, policy);
    if (!glb) return std::unexpected(glb.error());
    if (std::ranges::any_of(glb->placements, [&](const gltf::Placement& placement) {
            return glb->document.nodes[placement.node].skin != no_index;
        }))
        return refused({.code = Code::garment_unusable,
                        .message = "The garment has a skin already.",
                        .remedy = "To replace its weights, export it without its armature."});
    const Result<Model> wearer = read_body(body, policy);
    if (!wearer) return std::unexpected(wearer.error());
    Shell shell = shell_of(glb->model);
    const std::optional<Alignment> aligned = align(*wearer, shell);
    if (!aligned || is_centred_on_the_ground(glb->model, *wearer))
        return refused(garment_is_elsewhere(glb->model, *wearer));

    const WeightLimits limits{.influences = std::clamp<std::size_t>(policy.max_influences, 1, viewer_influences),
                              .joints = policy.max_joints_per_mesh};
    FittedGarment fitted;
    fitted.report.copied = transfer_weights(aligned->body, shell, limits);
    fitted.report.filled = shell.positions.size() - fitted.report.copied;
    find_poke_through(aligned->body, shell, aligned->skin, fitted.report);
    report_poke_through(fitted.report, fitted.warnings);
    // Something as small as a ring may cover no vertex, so this does not refuse.
    if (fitted.report.covered == 0) report(fitted.warnings, garment_is_elsewhere(glb->model, *wearer));
    fitted.glb = rigged_glb(garment, *glb, shell, aligned->skin, limits.influences);
    return fitted;
}

}  // namespace meshsmith::fitting
