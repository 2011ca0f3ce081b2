#include "import/reader/summary.hpp"

#include <algorithm>
#include <set>

#include "base/findings.hpp"
#include "base/text.hpp"
#include "mesh/formats/gltf/container.hpp"
#include "mesh/gate/gate.hpp"

namespace meshsmith::import {
namespace {

/// The unit and the up axis that the file's coordinates were taken to have.
struct UnitAndAxis {
    double unit = 1;
    std::string up;
    std::string_view unit_from;
    std::string_view up_from;
};

UnitAndAxis unit_and_axis_of(const Origin& origin, const Choices& choices, Findings& warnings) {
    const Declarations& declared = origin.declared;
    UnitAndAxis reading{.unit = declared.unit.value_or(1),
                        .up = declared.up.empty() ? "y" : declared.up,
                        .unit_from = declared.unit ? "file" : "default",
                        .up_from = declared.up.empty() ? "default" : "file"};
    const auto note = [&](std::string message) {
        report(warnings, {.code = Code::declaration_overridden, .message = std::move(message)});
    };
    if (!origin.takes_choices) {
        if (choices.unit || choices.up)
            note("An archive is always in metres with Z up, so --unit and --up had no effect.");
        return reading;
    }
    if (choices.unit) {
        if (declared.unit && std::abs(*declared.unit / *choices.unit - 1) > 1e-4)
            note(concat("The file's unit is ", rounded(*declared.unit), " m, and --unit made it ",
                        rounded(*choices.unit), " m."));
        reading.unit = *choices.unit;
        reading.unit_from = "option";
    }
    if (choices.up) {
        reading.up = *choices.up == Up::z ? "z" : "y";
        reading.up_from = "option";
        if (!declared.up.empty() && declared.up != reading.up)
            note(concat("The file has ", declared.up, " up, and --up made it ", reading.up, "."));
    }
    return reading;
}

void report_doubtful_size(double longest, const UnitAndAxis& reading, Findings& warnings) {
    // A file that declares no unit is more often wrong, so it is doubted sooner.
    const double largest_likely = reading.unit_from == "default" ? 15 : max_prim_scale;
    constexpr double smallest_likely = 0.03;
    const auto is_likely = [&](double metres) { return metres >= smallest_likely && metres <= largest_likely; };
    if (reading.unit_from == "option" || is_likely(longest)) return;
    std::vector<std::string> others;
    for (const Unit& unit : units)
        if (const double metres = longest / reading.unit * unit.metres; is_likely(metres))
            others.push_back(concat(rounded(metres), " m with --unit ", unit.name));
    report(warnings, {.code = Code::size_doubtful,
                      .message = concat("The model's longest side is ", rounded(longest), " m, ",
                                        reading.unit_from == "default"
                                            ? "since the file declares no unit and metres were assumed."
                                            : "by the unit that the file declares."),
                      .found = longest,
                      .remedy = others.empty() ? "If that is wrong, give --size when you convert it."
                                               : concat("If that is wrong, it would be ", listed(others), ".")});
}

void report_daz(const std::string& program, Findings& warnings) {
    const std::string name = lower_case(program);
    if (!name.contains("daz studio") && !name.contains("daz 3d") && !name.contains("dazstudio") &&
        !name.contains("daz3d"))
        return;
    report(
        warnings,
        {.code = Code::licence_notice,
         .message = "The file comes from Daz Studio. Daz content needs an interactive licence before it is used in a "
                    "virtual world, and holding one is your obligation. meshsmith does not check it.",
         .remedy = "See docs/creators/exporting.md."});
}

/// The gate speaks of a file that the creator has never seen, and cannot tell what fills it.
Finding as_too_large_import(Finding refusal, ByteView glb, const Policy& policy) {
    const auto container = gltf::split_glb(glb);
    const auto json = parse_json(container ? container->json : "");
    std::uint64_t image_bytes = 0;
    if (json) {
        const std::vector<JsonView> views = json->root["bufferViews"].items();
        for (const JsonView& image : json->root["images"].items())
            if (const auto view = image["bufferView"].whole_number(); view && *view < views.size())
                image_bytes += views[*view]["byteLength"].whole_number().value_or(0);
    }
    refusal.message = concat("Once imported, the model takes ", counted(glb.size(), "byte"), "; the limit is ",
                             grouped(policy.max_file_bytes), ".");
    refusal.remedy =
        concat(image_bytes > glb.size() / 2 ? "Make its images smaller or save them as JPEG"
                                            : "Give it fewer triangles, as with Blender's Decimate modifier",
               ", or split it into several files.");
    return refusal;
}

bool is_about_rig(const Finding& refusal) {
    return has_trait(refusal.code, CodeTrait::about_rig);
}

/// Refusals of the rig become one warning, since an option may answer them.
void excuse_rig(ByteView glb, const Policy& policy, Verdict& verdict, Findings& warnings) {
    std::erase_if(verdict.refusals, is_about_rig);
    // Past a hundred, they were only counted.
    if (std::ranges::all_of(verdict.refusals,
                            [](const Finding& refusal) { return refusal.code == Code::more_findings; }))
        verdict.refusals.clear();
    Verdict as_rigged;
    (void)gate::read_and_check(glb, {}, policy, as_rigged);
    const auto refusal = std::ranges::find_if(as_rigged.refusals, is_about_rig);
    if (refusal == as_rigged.refusals.end()) return;
    report(warnings, {.code = Code::rig_kept,
                      .message = concat("The rig is kept as it is. With the default --rig check, the gate would "
                                        "refuse it as ",
                                        to_string(refusal->code), "."),
                      .found = std::string(to_string(refusal->code)),
                      .remedy = refusal->remedy,
                      .fixes = refusal->fixes});
}

/// Of what is drawn, in glTF's axes. The gate's box is that of the declared bounds, which a turned node loosens.
DVec3 size_of(const Model& model) {
    Box bounds;
    for (const Surface* surface : authored_surfaces(model, 0))
        for (const Vec3& position : surface->positions) bounds.add(position);
    return gltf_from_region(DVec3(bounds.high) - DVec3(bounds.low));
}

std::optional<ImportSummary::RigSize> rig_of(JsonView gltf) {
    const std::vector<JsonView> skins = gltf["skins"].items();
    std::set<std::uint64_t> joints;
    for (const JsonView& skin : skins)
        for (const JsonView& joint : skin["joints"].items()) joints.insert(joint.whole_number().value_or(0));
    if (skins.empty()) return std::nullopt;
    return {{.skins = skins.size(), .joints = joints.size()}};
}

}  // namespace

Result<Imported> check_and_summarise(Bytes glb, const Origin& origin, const Request& request, Findings warnings) {
    const UnitAndAxis reading = unit_and_axis_of(origin, request.choices, warnings);
    Verdict verdict;
    if (auto too_large = gate::check_file_size(glb.size(), request.policy))
        verdict.refusals.push_back(as_too_large_import(std::move(*too_large), glb, request.policy));
    const std::optional<gate::Glb> admitted =
        gate::read_and_check(glb, {.rig = Rig::rest_pose}, request.policy, verdict);
    if (admitted && !admitted->document.skins.empty()) excuse_rig(glb, request.policy, verdict, warnings);
    if (admitted) report_daz(concat(origin.declared.program, " ", admitted->document.generator), warnings);
    if (verdict.accepted() && origin.takes_choices)
        report_doubtful_size(largest(size_of(admitted->model)), reading, warnings);
    warnings.append_range(verdict.warnings);
    if (!verdict.accepted()) {
        return std::unexpected(Verdict{.refusals = std::move(verdict.refusals), .warnings = std::move(warnings)});
    }

    const JsonDocument json = parse_json(gltf::split_glb(glb).value().json, request.policy.max_json_depth).value();
    const gltf::Document& document = admitted->document;
    std::array<std::uint64_t, level_count> triangles{};
    std::size_t proxies = 0;
    for (const gltf::Placement& placement : admitted->placements) {
        if (placement.role == gltf::Role::drawn)
            triangles.at(placement.level) += document.meshes[placement.mesh].triangles;
        proxies += placement.role == gltf::Role::proxy ? 1 : 0;
    }
    ImportSummary summary{.format = origin.format,
                          .model = origin.model,
                          .unit = {reading.unit, std::string(reading.unit_from)},
                          .up = {reading.up, std::string(reading.up_from)},
                          .size = size_of(admitted->model),
                          .triangles = triangles.front(),
                          .lower_levels = static_cast<std::size_t>(
                              std::ranges::count_if(std::span(triangles).subspan(1), std::identity())),
                          .collision_proxies = proxies,
                          .materials = document.materials.size(),
                          .images = document.images.size(),
                          .animations = document.animations,
                          .rig = rig_of(json.root),
                          .side_files = origin.side_files,
                          .bytes = glb.size()};
    return Imported{.glb = std::move(glb), .summary = std::move(summary), .warnings = std::move(warnings)};
}

}  // namespace meshsmith::import
