#include "meshsmith/convert.hpp"

#include <variant>

#include "convert/manifest.hpp"
#include "convert/pipelines.hpp"
#include "gate/gate.hpp"
#include "gate/options.hpp"

namespace meshsmith {
namespace {

struct Admitted {
    gate::Format format{};
    std::variant<Model, slmesh::Asset> content;
    Verdict verdict;
};

Admitted admit(ByteView file, const Options& options, const Policy& policy) {
    Admitted admitted{.verdict = {.refusals = check_options(options)}};
    if (!admitted.verdict.accepted()) return admitted;
    const auto format = gate::identify(file, policy);
    if (!format) return {.verdict = format.error()};
    admitted.format = *format;
    if (*format == gate::Format::sl_mesh) {
        admitted.content = gate::admit_sl_mesh(file, policy, admitted.verdict);
    } else if (auto glb = gate::admit_glb(file, options, policy, admitted.verdict)) {
        admitted.content = std::move(glb->model);
    }
    return admitted;
}

}  // namespace

Verdict check(ByteView file, const Options& options, const Policy& policy) {
    return admit(file, options, policy).verdict;
}

Result<Conversion> convert(ByteView file, const Options& options, const Policy& policy, const Progress& progress) {
    Admitted admitted = admit(file, options, policy);
    if (!admitted.verdict.accepted()) return std::unexpected(std::move(admitted.verdict));
    ProgressMeter meter(progress);
    meter.add(0.1);

    const auto* model = std::get_if<Model>(&admitted.content);
    Derived derived =
        model ? to_viewer(*model, options, meter) : to_gltf(std::get<slmesh::Asset>(admitted.content), options);
    Conversion& conversion = derived.conversion;
    conversion.warnings.insert_range(conversion.warnings.begin(), admitted.verdict.warnings);
    conversion.manifest = write_manifest(file, admitted.format, options, conversion, derived.details);
    meter.add(1);
    return std::move(conversion);
}

LandImpact land_impact_of(double streaming, double physics, std::size_t parts) {
    const double server = 0.5 * static_cast<double>(parts);
    return {.streaming = streaming,
            .physics = physics,
            .server = server,
            .total = static_cast<int>(std::lround(std::max({streaming, physics, server, 1.0})))};
}

Json json_of(const LandImpact& impact) {
    return Json::object({{"streaming", impact.streaming},
                         {"physics", thousandths(impact.physics)},
                         {"server", impact.server},
                         {"total", impact.total}});
}

}  // namespace meshsmith
