#include "base/findings.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/primitive.hpp"

namespace meshsmith::gltf {
namespace {

/// One warning for a flaw that an exporter tends to repeat in every primitive.
void warn_once(Findings& warnings, Finding warning, const std::vector<std::string>& places) {
    if (places.empty()) return;
    warning.where =
        places.size() == 1 ? places.front() : concat(places.front(), " and ", grouped(places.size() - 1), " more");
    report(warnings, std::move(warning));
}

}  // namespace

DecodedMeshes decode_meshes(const Document& document, std::span<const Placement> placements, Verdict& verdict) {
    DecodedMeshes decoded(document.meshes.size() + document.nodes.size());
    std::vector<std::pair<const Placement*, std::size_t>> jobs;
    std::vector<bool> is_skinned(decoded.size());
    for (const Placement& placement : placements) {
        if (document.nodes[placement.node].skin != no_index) is_skinned[placement.shape] = true;
        const std::vector<Primitive>& primitives = document.meshes[placement.mesh].primitives;
        if (!decoded[placement.shape].empty()) continue;
        decoded[placement.shape].resize(primitives.size());
        for (std::size_t i = 0; i < primitives.size(); ++i)
            if (primitives[i].readable && primitives[i].triangles > 0) jobs.emplace_back(&placement, i);
    }
    std::vector<std::expected<DecodedPrimitive, Finding>> results(jobs.size());
    parallel_for(jobs.size(), [&](std::size_t job) {
        const auto [placement, primitive] = jobs[job];
        results[job] = decode_primitive(document, document.meshes[placement->mesh].primitives[primitive],
                                        is_skinned[placement->shape], morph_weights_of(document, *placement));
    });

    std::vector<std::string> unbounded;
    std::vector<std::string> inexact;
    std::vector<std::string> unnormalised;
    std::vector<std::string> unbalanced;
    for (std::size_t job = 0; job < jobs.size(); ++job) {
        const auto [placement, primitive] = jobs[job];
        const Index mesh = placement->mesh;
        const std::string where = place_of_primitive(document, mesh, primitive);
        if (!results[job]) {
            results[job].error().where = where;
            report(verdict.refusals, std::move(results[job].error()));
            continue;
        }
        if (!document.accessors[document.meshes[mesh].primitives[primitive].positions].bounds)
            unbounded.push_back(where);
        if (results[job]->inexact_bounds) inexact.push_back(where);
        if (results[job]->unnormalised_normals) unnormalised.push_back(where);
        if (results[job]->weights.unnormalised) unbalanced.push_back(where);
        decoded[placement->shape][primitive] = std::move(*results[job]);
    }
    warn_once(verdict.warnings,
              {.code = Code::missing_bounds, .message = "Positions declare no bounds, so they were measured."},
              unbounded);
    warn_once(
        verdict.warnings,
        {.code = Code::inexact_bounds,
         .message = "The declared bounds differ from the vertices. The model's size is taken from the declared ones."},
        inexact);
    warn_once(verdict.warnings,
              {.code = Code::unnormalised_normals,
               .message = "Some normals are not of unit length. They were normalised, and any of zero length rebuilt "
                          "from the surface."},
              unnormalised);
    warn_once(verdict.warnings,
              {.code = Code::unnormalised_weights,
               .message = "Some vertices' weights do not sum to 1, or are negative. The positive ones were normalised.",
               .remedy = "Normalise all weights before exporting, so that every client shows the same."},
              unbalanced);
    return decoded;
}

}  // namespace meshsmith::gltf
